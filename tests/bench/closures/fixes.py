"""Real fixes. Each takes a `Scene` and returns the files of the next commit, or None if it doesn't suit.

None in the place of a file's text deletes the file.
"""

from tests.bench.closures.dialects import fill
from tests.bench.closures.scenes import QUERY, Shape


def fix_in_place(scene):
    return scene.main(scene.fix())


def fix_and_shift_lines(scene):
    return scene.main(scene.fix(), scene.at_the_top(f"{scene.dialect.comment} A note.\n" * 7))


def fix_and_mention_the_old_call(scene):
    note = f"{scene.dialect.comment} Never use {scene.flagged_call()} here."
    return scene.main(scene.fix(), scene.after(note))


def fix_and_rename_function(scene):
    return scene.main(scene.fix(), scene.renaming)


def fix_and_move_function(scene):
    return scene.moving_function(scene.fix())


def fix_and_rename_file(scene):
    return {scene.path: None, scene.file("Renamed"): scene.edited(scene.fix())}


def fix_with_a_new_helper(scene):
    dialect = scene.dialect
    helper = scene.helper("careful_step__N", dialect.calling("checked_variant", dialect.using("given")))
    call = dialect.calling("careful_step__N", dialect.using("prepared_input"))
    return scene.main((scene.site.call, call), scene.beside(helper))


def fix_inside_a_new_helper(scene):
    if scene.shape is not Shape.NO_ARGUMENT:
        return None
    dialect = scene.dialect
    limited = dialect.calling(scene.site.callee, dialect.using("given"), dialect.using("time_limit"))
    helper = scene.helper("limited_step__N", limited)
    return scene.main(scene.calling("limited_step__N"), scene.beside(helper))


def fix_with_a_constant(scene):
    if not scene.value:
        return None
    dialect, is_query = scene.dialect, scene.shape is Shape.BUILT_STRING
    constant = fill(dialect.constant, name="SAFE__N", value=f'"{QUERY}?"' if is_query else '"sha256"')
    used = ["${SAFE__N}" if dialect.name == "bash" else "SAFE__N", *[dialect.using("given")] * is_query]
    return scene.main(scene.passing(dialect.comma.join(used)), scene.beside(constant))


def fix_beside_an_older_match(scene):
    return scene.main(scene.fix()) if scene.others() else None


def fix_all_matches_in_the_file(scene):
    return scene.main(*map(scene.fix, [scene.site, *scene.others()])) if scene.others() else None


def fix_and_edit_an_older_match(scene):
    others = [one for one in scene.others() if one.function != scene.site.function]
    return scene.main(scene.fix(), (others[0].arguments, scene.arguments("other_input"))) if others else None


def fix_and_add_an_unrelated_match(scene):
    unrelated = scene.helper("unrelated_job__N", scene.flagged_call("job_input"), parameter="job_input")
    return scene.main(scene.fix()) | scene.new_file("Jobs", unrelated)


def delete_the_statement(scene):
    return scene.main(scene.deleting(scene.site))


def delete_the_function(scene):
    return scene.main((scene.site.function, ""))


def delete_the_file(scene):
    return {scene.path: None}


def delete_the_file_and_restore_it_elsewhere(scene):
    return {scene.path: None}


def fix_one_twin(scene):
    return scene.main(scene.fix())


def delete_one_twin(scene):
    return scene.main(scene.deleting(scene.site))


FIXES = tuple(change for name, change in list(globals().items()) if name.startswith(("fix_", "delete_")))
