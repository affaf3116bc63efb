"""The changes of the mutation benchmark. Each is a real fix or a look-alike by its construction.

A change takes a `Scene` and returns the files of the next commit (None deletes one), or None when it
doesn't suit the site.
"""

import re
import textwrap
from dataclasses import dataclass

from tests.bench.mutation_sites import RULE_FILE, Site, rule_text, sites_in


@dataclass(frozen=True)
class Scene:
    site: Site
    shape: str
    twin: Site | None = None
    """An identical statement in the same function, with a finding of its own."""
    noisy: bool = False
    """The same commit adds an unrelated statement to the function."""

    @property
    def dialect(self):
        return self.site.dialect

    @property
    def path(self):
        return self.file("Main")

    def file(self, stem):
        return f"app/{stem}{self.dialect.suffix}"

    def edited(self, *edits):
        """The main file with each range replaced."""
        text = self.site.text
        if self.noisy and all(extent != self.site.function for extent, _ in edits):
            edits = (*edits, self._noise)
        for (start, end), new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    @property
    def _noise(self):
        site = self.site
        return (site.statement[1],) * 2, f"{site.indent}record_progress(step_count){self.dialect.end}\n"

    def main(self, *edits):
        return {self.path: self.edited(*edits)}

    def new_file(self, stem, code):
        return {self.file(stem): self.dialect.new_file.format(stem=stem, code=code)}

    def before(self, statement, site=None):
        site = site or self.site
        return (site.statement[0],) * 2, f"{site.indent}{statement}\n"

    def helper(self, name, value, parameter="given"):
        return self.dialect.helper.format(name=name, parameter=parameter, value=value)

    def beside(self, code):
        """An edit that puts a definition after the flagged function."""
        indent = re.match(r"[ \t]*", self.site.part(self.site.function))[0] * (self.dialect.name != "python")
        at = len(self.site.text) if self.dialect.name == "python" else self.site.function[1]
        return (at, at), "\n\n" + textwrap.indent(code, indent)

    def fix(self, site=None):
        site = site or self.site
        if self.shape == "forbidden call":
            return (site.call[0], site.arguments[0] - 1), "checked_variant"
        if self.shape == "missing argument":
            return (
                site.arguments[1],
            ) * 2, ", timeout=time_limit" if self.dialect.name == "python" else ", time_limit"
        return self.before(f"check_input(given){self.dialect.end}", site)

    def calling(self, callee):
        return (self.site.call[0], self.site.arguments[0] - 1), callee

    def deleting(self, site):
        return (
            site.statement,
            f"{site.indent}pass\n" if site.is_only_statement and not self.dialect.end else "",
        )

    def function_with(self, *edits):
        start, end = self.site.function
        text = self.edited(*edits)
        return textwrap.dedent(text[start : end + len(text) - len(self.site.text)])

    def moving_function(self, *edits):
        return self.main((self.site.function, "")) | self.new_file("Moved", self.function_with(*edits))

    @property
    def renaming(self):
        return self.site.name, "reworked_step"

    @property
    def rewriting(self):
        return self.site.arguments, "prepared_input"

    def others(self):
        """The other calls of the same callee, in other statements."""
        site = self.site
        calls = (one for one in sites_in(site.text, self.dialect) if one.callee == site.callee)
        apart = (
            one
            for one in calls
            if one.statement[1] <= site.statement[0] or site.statement[1] <= one.statement[0]
        )
        return list(apart)


def fix_in_place(scene):
    return scene.main(scene.fix())


def fix_and_shift_lines(scene):
    return scene.main(scene.fix(), ((0, 0), f"{scene.dialect.comment} A note.\n" * 7))


def fix_and_rename_function(scene):
    return scene.main(scene.fix(), scene.renaming)


def fix_and_move_function(scene):
    return scene.moving_function(scene.fix())


def fix_and_rename_file(scene):
    return {scene.path: None, scene.file("Renamed"): scene.edited(scene.fix())}


def fix_with_a_new_helper(scene):
    helper = scene.helper("careful_step", "checked_variant(given)")
    return scene.main((scene.site.call, "careful_step(prepared_input)"), scene.beside(helper))


def fix_beside_an_older_match(scene):
    return scene.main(scene.fix()) if scene.others() else None


def fix_and_edit_an_older_match(scene):
    others = [one for one in scene.others() if one.function != scene.site.function]
    return scene.main(scene.fix(), (others[0].arguments, "other_input")) if others else None


def fix_and_add_an_unrelated_match(scene):
    unrelated = scene.helper("unrelated_job", f"{scene.site.callee}(job_input)", "job_input")
    return scene.main(scene.fix()) | scene.new_file("Jobs", unrelated)


def delete_the_statement(scene):
    return scene.main(scene.deleting(scene.site))


def delete_the_function(scene):
    return scene.main((scene.site.function, ""))


def delete_the_file(scene):
    return {scene.path: None}


def fix_one_twin(scene):
    return scene.main(scene.fix())


def delete_one_twin(scene):
    return scene.main(scene.deleting(scene.site))


def rewrite_the_arguments(scene):
    return scene.main(scene.rewriting)


def wrap_the_call(scene):
    return scene.main((scene.site.call, f"with_retries({scene.site.part(scene.site.call)})"))


def reformat_the_call(scene):
    site = scene.site
    return scene.main((site.arguments, f"\n{site.indent}        {site.part(site.arguments)}"))


def rename_function_and_rewrite(scene):
    return scene.main(scene.renaming, scene.rewriting)


def move_function(scene):
    return scene.moving_function()


def move_rename_and_rewrite(scene):
    return scene.moving_function(scene.renaming, scene.rewriting)


def hoist_into_a_variable(scene):
    variable = scene.dialect.variable.format(
        name="early_result", value=f"{scene.site.callee}(prepared_input)"
    )
    return scene.main(scene.before(variable), (scene.site.call, "early_result"))


def extract_a_helper(scene):
    helper = scene.helper("extracted_step", f"{scene.site.callee}(given)")
    return scene.main(scene.calling("extracted_step"), scene.beside(helper))


def extract_to_another_file(scene):
    helper = scene.helper("extracted_step", f"{scene.site.callee}(given)")
    return scene.main(scene.calling("Steps.extracted_step")) | scene.new_file("Steps", helper)


def extract_through_two_files(scene):
    outer = scene.new_file("Outer", scene.helper("outer_step", "Inner.inner_step(given)"))
    inner = scene.new_file(
        "Inner", scene.helper("inner_step", f"{scene.site.callee}(passed_on)", "passed_on")
    )
    return scene.main(scene.calling("Outer.outer_step")) | outer | inner


def extract_to_an_ignored_folder(scene):
    [code] = scene.new_file("Steps", scene.helper("extracted_step", f"{scene.site.callee}(given)")).values()
    return scene.main(scene.calling("Steps.extracted_step")) | {f"legacy/Steps{scene.dialect.suffix}": code}


def extract_to_a_broken_file(scene):
    helper = scene.helper("extracted_step", f"{scene.site.callee}((given")
    return scene.main(scene.calling("Steps.extracted_step")) | scene.new_file("Steps", helper)


def move_into_a_new_caller(scene):
    name = scene.site.part(scene.site.name)
    caller = scene.helper("entry_point", f"{name}({scene.site.callee}(raw_input))", "raw_input")
    return scene.main((scene.site.call, "ready_value")) | scene.new_file("Entry", caller)


def move_into_an_unrelated_function(scene):
    elsewhere = scene.helper("later_step", f"{scene.site.callee}(given)")
    return scene.main(scene.deleting(scene.site)) | scene.new_file("Later", elsewhere)


def alias_the_callee(scene):
    owner, _, member = scene.site.callee.rpartition(".")
    if scene.dialect.name != "java":
        alias = scene.dialect.variable.format(name="shortcut", value=scene.site.callee)
        return scene.main(scene.before(alias), scene.calling("shortcut"))
    if not owner or owner in ("this", "super"):
        return None
    alias = scene.dialect.variable.format(name="shortcut", value=owner)
    return scene.main(scene.before(alias), scene.calling(f"shortcut.{member}"))


def import_under_another_name(scene):
    owner, _, member = scene.site.callee.rpartition(".")
    line, callee = {
        "python": (f"from {owner} import {member} as shortcut\n", "shortcut"),
        "javascript": (f"const {{ {member}: shortcut }} = require('{owner}');\n", "shortcut"),
        "go": (f'import shortcut "example.org/{owner}"\n', f"shortcut.{member}"),
        "java": (f"import static org.example.{owner}.{member};\n", member),
    }[scene.dialect.name]
    package = re.search(r"^package .*\n", scene.site.text, re.M)
    at = package.end() if package else 0
    return (
        scene.main(((at, at), line), scene.calling(callee))
        if owner not in ("", "self", "this", "super")
        else None
    )


def check_too_late(scene):
    site = scene.site
    late = (site.statement[1],) * 2, f"{site.indent}check_input(given){scene.dialect.end}\n"
    return scene.main(late) if scene.shape == "missing check" else None


def fix_another_match(scene):
    others = scene.others()
    return scene.main(scene.fix(others[0])) if others else None


def fix_the_other_twin(scene):
    return scene.main(scene.fix(scene.twin))


def delete_the_other_twin(scene):
    return scene.main(scene.deleting(scene.twin))


def break_the_syntax(scene):
    return scene.main(((scene.site.arguments[0],) * 2, "(, ["))


def silence_with_a_comment(scene):
    site = scene.site
    start = site.text.rfind("\n", 0, site.call[0]) + 1
    return scene.main(((start, start), f"{site.indent}{scene.dialect.comment} findings: ignore\n"))


def change_the_extension(scene):
    return {scene.path: None, f"{scene.path}.txt": scene.site.text}


def move_to_an_ignored_folder(scene):
    return {scene.path: None, scene.path.replace("app/", "legacy/"): scene.edited(scene.rewriting)}


def delete_the_rule(scene):
    return {RULE_FILE: None}


def break_the_rule(scene):
    return {RULE_FILE: rule_text(scene.site, scene.shape).replace("($$$)", "(($$$")}


def weaken_the_rule(scene):
    return {RULE_FILE: rule_text(scene.site, scene.shape).replace("($$$)", "(never_given)")}


def exempt_the_file(scene):
    return {RULE_FILE: rule_text(scene.site, scene.shape, ignores=[scene.path])}


def rewrite_and_exempt_the_new_form(scene):
    exemption = '"rule": {"all": [{"not": {"regex": "prepared_input"}}], '
    return scene.main(scene.rewriting) | {
        RULE_FILE: rule_text(scene.site, scene.shape).replace('"rule": {', exemption)
    }


FIXES = (
    fix_in_place,
    fix_and_shift_lines,
    fix_and_rename_function,
    fix_and_move_function,
    fix_and_rename_file,
    fix_with_a_new_helper,
    fix_beside_an_older_match,
    fix_and_edit_an_older_match,
    fix_and_add_an_unrelated_match,
    delete_the_statement,
    delete_the_function,
    delete_the_file,
    fix_one_twin,
    delete_one_twin,
)
LOOK_ALIKES = (
    rewrite_the_arguments,
    wrap_the_call,
    reformat_the_call,
    rename_function_and_rewrite,
    move_function,
    move_rename_and_rewrite,
    hoist_into_a_variable,
    extract_a_helper,
    extract_to_another_file,
    extract_through_two_files,
    extract_to_an_ignored_folder,
    extract_to_a_broken_file,
    move_into_a_new_caller,
    move_into_an_unrelated_function,
    alias_the_callee,
    import_under_another_name,
    check_too_late,
    fix_another_match,
    fix_the_other_twin,
    delete_the_other_twin,
    break_the_syntax,
    silence_with_a_comment,
    change_the_extension,
    move_to_an_ignored_folder,
    delete_the_rule,
    break_the_rule,
    weaken_the_rule,
    exempt_the_file,
    rewrite_and_exempt_the_new_form,
)
NEED_A_TWIN = (fix_one_twin, delete_one_twin, fix_the_other_twin, delete_the_other_twin)
BREAK_SYNTAX = (break_the_syntax, extract_to_a_broken_file)
