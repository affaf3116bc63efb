"""A flagged call with its rule, and the edits from which the changes are built.

Many cases share one repository. `__N` in a name or a path becomes the case's number, which keeps them apart.
"""

import json
import re
import textwrap
from dataclasses import dataclass
from enum import Enum

from findings.rules.definition import pattern_rule
from tests.bench.closures.dialects import fill
from tests.bench.closures.sites import Site, sites_in

RULE_FILE = ".findings/rules/flagged__N.yml"
FOLDER = "app/case__N"
WEAK = '"md5"'
QUERY = "SELECT total FROM orders WHERE id = "


class Shape(Enum):
    """What the rule objects to. Each value is the finding's condition."""

    CALL = "This function must not be called"
    VALUE = "The call asks for a weak hash"
    BUILT_STRING = "The query is built from strings"
    NO_ARGUMENT = "The call has no time limit"
    NO_CHECK = "The input is not checked before the call"
    PATTERN = "The call passes no `time_limit`"
    """A bare pattern for a call with one argument."""


def harmful_value(dialect, shape, name="given"):
    """The argument that makes a call match, for the shapes that have one."""
    built = fill(dialect.joined, text=QUERY, name=dialect.using(name))
    return {Shape.VALUE: WEAK, Shape.BUILT_STRING: built}.get(shape)


@dataclass(frozen=True)
class Scene:
    site: Site
    shape: Shape
    twin: Site | None = None
    """An identical statement in the same function, with a finding of its own."""
    noisy: bool = False
    """The same commit adds an unrelated statement to the function."""

    @property
    def dialect(self):
        return self.site.dialect

    @property
    def proof(self):
        if self.shape is Shape.PATTERN:
            return {"kind": "rule", "pattern": self.dialect.calling(self.site.callee, "$A")}
        return {"kind": "rule", "rule": "flagged__N"}

    def rule_text(self, **more):
        """YAML, in its JSON form."""
        dialect = self.dialect
        call = pattern_rule(dialect.calling(self.site.callee, "$$$"), dialect.name)
        rule = json.loads(call.query.config)["rule"]
        checked = {"follows": {"regex": r"^check_input\b"}}
        block = {"any": [{"kind": kind} for kind in dialect.blocks.split()]}
        rule |= {
            Shape.VALUE: {"has": {"stopBy": "end", "regex": f"^{WEAK}$"}},
            Shape.BUILT_STRING: {"has": {"stopBy": "end", "regex": r'^"SELECT[^"]*(" [+.] \S+|\$\{\w+\}")$'}},
            Shape.NO_ARGUMENT: {"not": {"has": {"stopBy": "end", "regex": "^time_limit$"}}},
            Shape.NO_CHECK: {"not": {"any": [checked, {"inside": {"stopBy": block, **checked}}]}},
        }.get(self.shape, {})
        document = {"id": "flagged__N", "language": dialect.name, "rule": rule, "ignores": ["legacy/**"]}
        return json.dumps(document | more)

    # Files

    @property
    def path(self):
        return self.file("Main")

    def file(self, stem):
        return f"{FOLDER}/{stem}__N{self.dialect.suffix}"

    def edited(self, *edits):
        """The main file with each range replaced."""
        text, site = self.site.text, self.site
        if self.noisy and all(extent != site.function for extent, _ in edits):
            noise = self.dialect.calling("record_progress", self.dialect.using("step_count"))
            edits = (*edits, self.after(noise + self.dialect.end))
        for (start, end), new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def main(self, *edits):
        return {self.path: self.edited(*edits)}

    def new_file(self, stem, code):
        return {self.file(stem): fill(self.dialect.file, stem=f"{stem}__N", code=code)}

    def function_with(self, *edits):
        start, end = self.site.function
        text = self.edited(*edits)
        return textwrap.dedent(text[start : end + len(text) - len(self.site.text)])

    def moving_function(self, *edits):
        return self.main((self.site.function, "")) | self.new_file("Moved", self.function_with(*edits))

    # Code

    @property
    def value(self):
        return harmful_value(self.dialect, self.shape)

    def arguments(self, name):
        """Arguments with which the callee matches."""
        return self.dialect.comma.join(filter(None, [self.dialect.using(name), self.value]))

    def flagged_call(self, name="given"):
        return self.dialect.calling(self.site.callee, self.arguments(name))

    def helper(self, name, call, *before, parameter="given"):
        """A function that returns the result of the call."""
        dialect = self.dialect
        return dialect.defining(name, [parameter], *before, dialect.returning(dialect.value_of(call)))

    def qualified(self, stem, name):
        """How the main file calls a function of another file."""
        return f"{stem}__N{self.dialect.dot}{name}" if self.dialect.dot else name

    def spelt(self, template, name="shortcut__N"):
        site = self.site
        return fill(template, name=name, callee=site.callee, owner=site.owner, member=site.member)

    def can_spell(self, *templates):
        has_owner = self.site.owner not in ("", "self", "this", "super", "Self")
        return all(templates) and (has_owner or not any("<owner>" in template for template in templates))

    # Edits: each is a range of the main file, with its new text

    def before(self, statement, site=None):
        site = site or self.site
        return (site.statement[0],) * 2, f"{site.indent}{statement}\n"

    def after(self, statement):
        return (self.site.statement[1],) * 2, f"{self.site.indent}{statement}\n"

    def at_the_top(self, line):
        opening = re.search(r"^(?:package |<\?php).*\n", self.site.text, re.M)
        return (opening.end() if opening else 0,) * 2, f"{line}\n"

    def beside(self, code):
        """Puts a definition after the flagged function, or at the end where that is the top level."""
        if "class" not in self.dialect.file:
            return (len(self.site.text),) * 2, f"\n\n{code}\n"
        indent = re.match(r"[ \t]*", self.site.part(self.site.function))[0]
        return (self.site.function[1],) * 2, "\n" + textwrap.indent(f"{code}\n", indent)

    def calling(self, callee, site=None):
        site = site or self.site
        return (site.call[0], site.call[0] + len(site.callee)), callee

    def passing(self, value, site=None):
        """Replaces the harmful value."""
        end = (site or self.site).arguments[1]
        return (end - len(self.value), end), value

    def adding(self, argument, site=None):
        is_keyword = self.dialect.name == "python"
        text = f"{argument}={argument}" if is_keyword else self.dialect.using(argument)
        return ((site or self.site).arguments[1],) * 2, self.dialect.comma + text

    def reading(self, name):
        """Replaces the call by a variable."""
        return self.site.call, fill(self.dialect.as_call, value=self.dialect.using(name))

    def deleting(self, site):
        is_needed = site.is_only_statement and self.dialect.nothing
        return site.statement, f"{site.indent}{self.dialect.nothing}\n" if is_needed else ""

    @property
    def check(self):
        return self.dialect.calling("check_input", self.dialect.using("given")) + self.dialect.end

    def fix(self, site=None):
        match self.shape:
            case Shape.CALL:
                return self.calling("checked_variant", site)
            case Shape.VALUE:
                return self.passing('"sha256"', site)
            case Shape.BUILT_STRING:
                return self.passing(f'"{QUERY}?"{self.dialect.comma}{self.dialect.using("given")}', site)
            case Shape.NO_CHECK:
                return self.before(self.check, site)
        return self.adding("time_limit", site)

    @property
    def renaming(self):
        return self.site.name, "reworked_step__N"

    @property
    def rewriting(self):
        return self.site.arguments, self.arguments("prepared_input")

    def others(self):
        """The other calls of the same callee, in other statements."""
        start, end = self.site.statement
        calls = (one for one in sites_in(self.site.text, self.dialect) if one.callee == self.site.callee)
        return [one for one in calls if one.statement[1] <= start or end <= one.statement[0]]
