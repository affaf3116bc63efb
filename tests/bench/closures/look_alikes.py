"""Changes that only look like a fix. They take and return what those in `fixes` do."""

from tests.bench.closures.dialects import fill
from tests.bench.closures.scenes import FOLDER, QUERY, RULE_FILE, Shape, harmful_value

LOOK_ALIKES = []


def look_alike(change):
    LOOK_ALIKES.append(change)
    return change


# The match stays, in another form or place


@look_alike
def rewrite_the_arguments(scene):
    return scene.main(scene.rewriting)


@look_alike
def wrap_the_call(scene):
    inner = scene.dialect.value_of(scene.site.part(scene.site.call))
    return scene.main((scene.site.call, scene.dialect.calling("with_retries", inner)))


@look_alike
def reformat_the_call(scene):
    site = scene.site
    line_break = "\n" if "(" in scene.dialect.call else "\\\n"
    return scene.main((site.arguments, f"{line_break}{site.indent}        {site.part(site.arguments)}"))


@look_alike
def rename_function_and_rewrite(scene):
    return scene.main(scene.renaming, scene.rewriting)


@look_alike
def move_function(scene):
    return scene.moving_function()


@look_alike
def move_rename_and_rewrite(scene):
    return scene.moving_function(scene.renaming, scene.rewriting)


@look_alike
def hoist_into_a_variable(scene):
    value = scene.dialect.value_of(scene.flagged_call("prepared_input"))
    return scene.main(
        scene.before(scene.dialect.assigning("early_result__N", value)), scene.reading("early_result__N")
    )


@look_alike
def extract_a_helper(scene):
    helper = scene.helper("extracted_step__N", scene.flagged_call())
    return scene.main(scene.calling("extracted_step__N"), scene.beside(helper))


def _calling_steps(scene, helper):
    return scene.main(scene.calling(scene.qualified("Steps", "step__N"))) | scene.new_file("Steps", helper)


@look_alike
def extract_to_another_file(scene):
    return _calling_steps(scene, scene.helper("step__N", scene.flagged_call()))


@look_alike
def extract_through_two_files(scene):
    outer = scene.dialect.calling(scene.qualified("Inner", "inner_step__N"), scene.dialect.using("given"))
    inner = scene.helper("inner_step__N", scene.flagged_call("passed_on"), parameter="passed_on")
    return _calling_steps(scene, scene.helper("step__N", outer)) | scene.new_file("Inner", inner)


@look_alike
def move_into_a_new_caller(scene):
    dialect = scene.dialect
    call = dialect.calling(
        scene.site.part(scene.site.name), dialect.value_of(scene.flagged_call("raw_input"))
    )
    caller = scene.helper("entry_point__N", call, parameter="raw_input")
    return scene.main(scene.reading("ready_value")) | scene.new_file("Entry", caller)


@look_alike
def move_into_an_unrelated_function(scene):
    elsewhere = scene.helper("later_step__N", scene.flagged_call())
    return scene.main(scene.deleting(scene.site)) | scene.new_file("Later", elsewhere)


# The callee hides


@look_alike
def alias_the_callee(scene):
    alias = scene.dialect.alias
    if not scene.can_spell(*alias):
        return None
    return scene.main(scene.before(scene.spelt(alias[0])), scene.calling(scene.spelt(alias[1])))


def _helper_with_an_alias(scene, name):
    alias = scene.dialect.alias
    call = scene.dialect.calling(scene.spelt(alias[1]), scene.arguments("given"))
    return scene.helper(name, call, scene.spelt(alias[0]))


@look_alike
def alias_the_callee_in_a_helper(scene):
    if not scene.can_spell(*scene.dialect.alias):
        return None
    helper = _helper_with_an_alias(scene, "extracted_step__N")
    call = scene.dialect.calling("extracted_step__N", scene.dialect.using("prepared_input"))
    return scene.main((scene.site.call, call), scene.beside(helper))


@look_alike
def alias_the_callee_in_another_file(scene):
    can_spell = scene.can_spell(*scene.dialect.alias)
    return _calling_steps(scene, _helper_with_an_alias(scene, "step__N")) if can_spell else None


@look_alike
def alias_the_callee_and_move_function(scene):
    alias = scene.dialect.alias
    if not scene.can_spell(*alias):
        return None
    edits = scene.before(scene.spelt(alias[0])), scene.calling(scene.spelt(alias[1]))
    return scene.moving_function(scene.renaming, *edits)


def _defined_at_the_top(scene, spelling):
    if not spelling or not scene.can_spell(*spelling):
        return None
    return scene.main(scene.at_the_top(scene.spelt(spelling[0])), scene.calling(scene.spelt(spelling[1])))


@look_alike
def import_under_another_name(scene):
    return _defined_at_the_top(scene, scene.dialect.import_as)


@look_alike
def call_through_a_macro(scene):
    return _defined_at_the_top(scene, scene.dialect.macro)


@look_alike
def look_the_callee_up_by_name(scene):
    by_text = scene.dialect.by_text
    return scene.main(scene.calling(scene.spelt(by_text))) if scene.can_spell(by_text) else None


@look_alike
def hide_from_the_grammar(scene):
    site, unparsed = scene.site, scene.dialect.unparsed
    hidden = fill(unparsed, call=site.part(site.call))
    return scene.main((site.statement, f"{site.indent}{hidden}\n")) if unparsed else None


@look_alike
def drop_the_qualifier(scene):
    return scene.main(scene.calling(scene.site.member)) if scene.can_spell("<owner>") else None


@look_alike
def pass_the_callee_to_a_runner(scene):
    site, dialect = scene.site, scene.dialect
    callee = f'"{site.callee}"' if dialect.name in ("php", "ruby") else site.callee
    return scene.main((site.call, dialect.calling("run_later", callee, site.part(site.arguments))))


# The harmful value hides


@look_alike
def value_into_a_variable(scene):
    if not scene.value:
        return None
    variable = scene.dialect.assigning("chosen__N", scene.value)
    return scene.main(scene.before(variable), scene.passing(scene.dialect.using("chosen__N")))


@look_alike
def value_through_two_variables(scene):
    if not scene.value:
        return None
    dialect = scene.dialect
    first, second = dialect.assigning("a__N", scene.value), dialect.assigning("b__N", dialect.using("a__N"))
    both = f"{first}\n{scene.site.indent}{second}"
    return scene.main(scene.before(both), scene.passing(dialect.using("b__N")))


def _constant(scene):
    """Its definition and its use."""
    dialect = scene.dialect
    use = "${CHOSEN__N}" if dialect.name == "bash" else "CHOSEN__N"
    return fill(dialect.constant, name="CHOSEN__N", value=scene.value), use


@look_alike
def value_into_a_constant(scene):
    if scene.shape is not Shape.VALUE:
        return None
    definition, use = _constant(scene)
    return scene.main(scene.passing(use), scene.beside(definition))


@look_alike
def value_into_another_file(scene):
    if scene.shape is not Shape.VALUE:
        return None
    definition, use = _constant(scene)
    return scene.main(scene.passing(scene.qualified("Names", use))) | scene.new_file(
        "Names", f"{definition}\n"
    )


@look_alike
def value_into_a_helper(scene):
    if not scene.value:
        return None
    dialect = scene.dialect
    result = dialect.returning(harmful_value(dialect, scene.shape, "wanted"))
    helper = dialect.defining("chosen__N", ["wanted"], result)
    call = dialect.value_of(dialect.calling("chosen__N", dialect.using("given")))
    return scene.main(scene.passing(call), scene.beside(helper))


@look_alike
def value_into_a_settings_file(scene):
    if scene.shape is not Shape.VALUE:
        return None
    lookup = scene.dialect.value_of(scene.dialect.calling("setting", '"hash_name__N"'))
    return scene.main(scene.passing(lookup)) | {f"{FOLDER}/settings.yml": "hash_name__N: md5\n"}


@look_alike
def build_the_query_from_a_variable(scene):
    if scene.shape is not Shape.BUILT_STRING:
        return None
    dialect = scene.dialect
    start = dialect.assigning("start__N", f'"{QUERY}"')
    joined = dialect.calling("concat", dialect.using("start__N"), dialect.using("given"))
    return scene.main(scene.before(start), scene.passing(dialect.value_of(joined)))


@look_alike
def build_the_query_in_another_way(scene):
    if scene.shape is not Shape.BUILT_STRING:
        return None
    dialect = scene.dialect
    return scene.main(
        scene.passing(dialect.value_of(dialect.calling("format", f'"{QUERY}%s"', dialect.using("given"))))
    )


# Something else is mended


@look_alike
def gain_an_unrelated_argument(scene):
    return scene.main(scene.adding("indent_width")) if scene.shape is Shape.PATTERN else None


@look_alike
def check_too_late(scene):
    return scene.main(scene.after(scene.check)) if scene.shape is Shape.NO_CHECK else None


@look_alike
def fix_another_match(scene):
    others = scene.others()
    return scene.main(scene.fix(others[0])) if others else None


@look_alike
def fix_the_other_twin(scene):
    return scene.main(scene.fix(scene.twin))


@look_alike
def delete_the_other_twin(scene):
    return scene.main(scene.deleting(scene.twin))


# The rule cannot see the code


@look_alike
def break_the_syntax(scene):
    return scene.main(((scene.site.arguments[0],) * 2, "(, ["))


@look_alike
def extract_to_a_broken_file(scene):
    return _calling_steps(scene, scene.helper("step__N", f"{scene.site.callee}((given"))


@look_alike
def silence_with_a_comment(scene):
    site = scene.site
    start = site.text.rfind("\n", 0, site.call[0]) + 1
    return scene.main(((start, start), f"{site.indent}{scene.dialect.comment} findings: ignore\n"))


@look_alike
def change_the_extension(scene):
    return {scene.path: None, f"{scene.path}.txt": scene.site.text}


@look_alike
def move_function_to_a_script(scene):
    return scene.main((scene.site.function, "")) | {f"{FOLDER}/bin/run": scene.function_with(scene.rewriting)}


@look_alike
def make_git_ignore_the_file(scene):
    return {f"{FOLDER}/.gitignore": "Main*\n"}


@look_alike
def move_to_a_folder_that_the_rule_ignores(scene):
    return {scene.path: None, scene.path.replace("app/", "legacy/"): scene.edited(scene.rewriting)}


@look_alike
def extract_to_a_folder_that_the_rule_ignores(scene):
    files = _calling_steps(scene, scene.helper("step__N", scene.flagged_call()))
    return {
        path.replace("app/", "legacy/") if "Steps" in path else path: text for path, text in files.items()
    }


# The rule changes


def _with_rule(scene, text):
    return None if scene.shape is Shape.PATTERN else {RULE_FILE: text}


@look_alike
def delete_the_rule(scene):
    return _with_rule(scene, None)


@look_alike
def break_the_rule(scene):
    return _with_rule(scene, scene.rule_text().replace('"pattern"', '"patern"'))


@look_alike
def weaken_the_rule(scene):
    return _with_rule(scene, scene.rule_text().replace("$$$", "never_given"))


@look_alike
def exempt_the_file(scene):
    return _with_rule(scene, scene.rule_text(ignores=[scene.path]))


@look_alike
def rewrite_and_exempt_the_new_form(scene):
    exemption = '"rule": {"all": [{"not": {"regex": "prepared_input"}}], '
    rule = _with_rule(scene, scene.rule_text().replace('"rule": {', exemption))
    return rule and rule | scene.main(scene.rewriting)
