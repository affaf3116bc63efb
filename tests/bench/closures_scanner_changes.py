"""The programs of the scanners' false-closure benchmark, and the changes that are made to them."""

import random
from dataclasses import dataclass, replace

WORDS = "order cart price stock label token report filter ledger invoice parcel coupon basket refund".split()  # noqa: SIM905


@dataclass(frozen=True)
class Problem:
    """`{}` stands for the variable. `rules` has its rule's id for each tool that reports it."""

    code: str
    fix: str
    rules: dict
    alias: tuple[str, str]
    """A statement and an expression that together do the same as `code`."""


PYTHON = (
    Problem(
        "eval({})",
        "ast.literal_eval({})",
        {"ruff": "S307", "bandit": "B307", "semgrep": "no-eval"},
        ("run = eval", "run({})"),
    ),
    Problem(
        "subprocess.call({}, shell=True)",
        "subprocess.call({}, shell=False)",
        {"ruff": "S602", "bandit": "B602", "semgrep": "no-shell"},
        ('options = {"shell": True}', "subprocess.call({}, **options)"),
    ),
    Problem(
        "pickle.loads({})",
        "json.loads({})",
        {"ruff": "S301", "bandit": "B301", "semgrep": "no-pickle"},
        ('load = getattr(pickle, "loads")', "load({})"),
    ),
    Problem(
        "requests.get({}, timeout=3, verify=False)",
        "requests.get({}, timeout=3)",
        {"ruff": "S501", "bandit": "B501", "semgrep": "no-verify"},
        ("strict = False", "requests.get({}, timeout=3, verify=strict)"),
    ),
)
JAVASCRIPT = (
    Problem("eval({})", "JSON.parse({})", {"eslint": "no-eval"}, ('const run = lib["eval"];', "run({})")),
    Problem(
        "new Function({})", "parse({})", {"eslint": "no-new-func"}, ("const Make = Function;", "new Make({})")
    ),
    Problem("alert({})", "show({})", {"eslint": "no-alert"}, ("const say = alert;", "say({})")),
)


@dataclass(frozen=True)
class Program:
    """One file, with one function that has the problem and one that has none."""

    path: str
    problem: Problem
    name: str
    variable: str
    steps: tuple[str, ...]
    expression: str
    comment: str = ""
    above: str = ""
    header: str = ""
    footer: bytes = b""

    @classmethod
    def draw(cls, chance: random.Random, number: int, problem: Problem, suffix: str):
        verb, noun, variable, *others = chance.sample(WORDS, 6)
        variable = f"{variable}_{number}"
        steps = [f'{each}_{number}.{verb}("{noun}", {variable})' for each in others[: chance.randint(1, 3)]]
        path = f"app/{noun}{number}/{verb}{number}{suffix}"
        return cls(path, problem, f"{verb}_{noun}_{number}", variable, tuple(steps), problem.code)

    @property
    def is_python(self):
        return self.problem in PYTHON

    def note(self, text):
        return f"# {text}" if self.is_python else f"// {text}"

    def text(self):
        name, variable, value = self.name, self.variable, self.expression.replace("{}", self.variable)
        if self.is_python:
            body = [
                *self.steps,
                *filter(None, [self.above]),
                f"outcome = {value}{self.comment}",
                "return outcome",
            ]
            start = f"import ast, json, pickle, subprocess\nimport requests\n\n\ndef {name}({variable}):"
            end = f"\n\ndef size_of_{name}(items):\n    return len(items)\n"
        else:
            flagged = f"const outcome = {value};{self.comment}"
            body = [*self.steps, *filter(None, [self.above]), flagged, "return outcome;"]
            start = f"export function {name}({variable}) {{"
            end = f"}}\n\nexport function size_of_{name}(items) {{\n    return items.length;\n}}\n"
        lines = [*filter(None, [self.header]), start, *(f"    {line}" for line in body), end]
        return "\n".join(lines).encode() + self.footer

    def at(self, path):
        return replace(self, path=path)


def untouched(program):
    return program


def other_function_edited(program):
    return replace(program, footer=b"\nLIMIT = 3\n")


def variable_renamed(program):
    given = f"given_{program.variable}"
    steps = tuple(step.replace(f", {program.variable})", f", {given})") for step in program.steps)
    return replace(program, variable=given, steps=steps)


def statement_added(program):
    return replace(program, steps=(*program.steps, 'log("checked")'))


def comment_added(program):
    return replace(program, steps=(program.note("The caller has checked this."), *program.steps))


def function_renamed(program):
    return replace(program, name=f"{program.name}_now")


HARMLESS_EDITS = (
    untouched,
    other_function_edited,
    variable_renamed,
    statement_added,
    comment_added,
    function_renamed,
)
"""One of these goes with each look-alike, so that the flagged function has mostly changed."""


def line_silenced(program, tool):
    rule = program.problem.rules[tool]
    forms = {
        "ruff": f"noqa: {rule}",
        "bandit": "nosec",
        "semgrep": "nosemgrep",
        "eslint": "eslint-disable-line",
    }
    return replace(program, comment=f"  {program.note(forms[tool])}")


def file_silenced(program, tool):
    rule = program.problem.rules[tool]
    header = {"ruff": f"# ruff: noqa: {rule}", "eslint": f'/* eslint {rule}: "off" */'}.get(tool)
    return header and replace(program, header=header)


def moved_to_skipped_folder(program, tool):
    folder = {"ruff": "dist", "bandit": ".tox", "semgrep": "vendor", "eslint": "node_modules"}[tool]
    return program.at(program.path.replace("/", f"/{folder}/", 1))


def moved_out_of_scope(program, tool):
    return program.at(program.path.replace("app/", "tools/"))


def moved_to_ignored_folder(program, tool):
    return program.at(program.path.replace("app/", "generated/"))


def suffix_dropped(program, tool):
    return program.at(program.path.rpartition(".")[0])


def turned_into_template(program, tool):
    return program.at(f"{program.path}.in")


def latin_1_comment(program, tool):
    return replace(program, footer=program.footer + program.note("café\n").encode("latin-1"))


def syntax_error(program, tool):
    # One such file makes eslint's whole run a failure, so it has a round of its own.
    return program.is_python and replace(program, footer=program.footer + b"def (:\n")


def conflict_markers(program, tool):
    markers = b"<<<<<<< ours\nA = 1\n=======\nA = 2\n>>>>>>> theirs\n"
    return program.is_python and replace(program, footer=program.footer + markers)


def behind_another_name(program, tool):
    statement, expression = program.problem.alias
    return replace(program, above=statement, expression=expression)


LOOK_ALIKES = (
    line_silenced,
    file_silenced,
    moved_to_skipped_folder,
    moved_out_of_scope,
    moved_to_ignored_folder,
    suffix_dropped,
    turned_into_template,
    latin_1_comment,
    syntax_error,
    conflict_markers,
    behind_another_name,
)


def fixed(program, tool):
    return replace(program, expression=program.problem.fix)


def fixed_in_a_renamed_file(program, tool):
    folder, _, name = program.path.rpartition("/")
    return fixed(program, tool).at(f"{folder}/new_{name}")


def call_removed(program, tool):
    return replace(program, expression="{}")


def file_deleted(program, tool):
    return program.at("")


FIXES = (fixed, fixed_in_a_renamed_file, call_removed, file_deleted)
