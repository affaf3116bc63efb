import pytest

from findings.intake.record import record
from findings.model.draft import Draft, Place
from findings.model.proof import RuleProof
from findings.workspace.workspace import Workspace
from tests.support.rules import APP, RULE, RULE_FILE, after, app, flag

PENDING = "pending-revalidation"
FIXED = app("json.loads(text)")
WITHOUT_THE_LINE = {"app.py": APP.replace("    order = eval(text)\n", "")}
LOAD = APP[APP.index("def load") : APP.index("def total")]
WITHOUT_THE_FUNCTION = {"app.py": APP.replace(LOAD, "")}
PARSE = "\n\ndef parse(source):\n    return eval(source)\n"


def where(finding):
    location = finding["location"]
    return location["path"], location["symbol"], location["start_line"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        pytest.param(app("eval(request.raw, {}, {})"), ("app.py", "load", 6), id="rewritten"),
        pytest.param(app("dict(eval(text) or {})"), ("app.py", "load", 6), id="wrapped"),
        pytest.param(app("parse(text)", bottom=PARSE), ("app.py", "parse", 15), id="extracted"),
        pytest.param(
            app("p(text)", top="from util import parse as p\n") | {"util.py": PARSE},
            ("util.py", "parse", 2),
            id="extracted and imported under another name",
        ),
        pytest.param(
            app("DEFAULT_ORDER", bottom='\nDEFAULT_ORDER = eval(open("order").read())\n'),
            ("app.py", None, 13),
            id="hoisted to a constant",
        ),
        pytest.param(
            app("dict(DEFAULTS)", top="from site_config import DEFAULTS\n")
            | {"site_config.py": "DEFAULTS = {\n    'items': eval(environ['ITEMS']),\n}\n"},
            ("site_config.py", None, 2),
            id="hoisted into another module's constant",
        ),
        pytest.param(WITHOUT_THE_FUNCTION | {"io.py": LOAD}, ("io.py", "load", 3), id="moved"),
        pytest.param({"app.py": None, "b/c.py": APP}, ("b/c.py", "load", 6), id="renamed"),
    ],
)
def test_a_match_that_lives_on_is_followed(project, files, place):
    finding = after(project, flag(project), files)
    assert (finding["state"], where(finding)) == ("open", place)


def test_why_names_the_place_that_the_call_moved_to_and_a_fix_there_resolves(project):
    own = flag(project)
    moved = after(project, own, app("util.parse(text)", top="import util\n") | {"util.py": PARSE})
    assert "call moved to `parse` in util.py" in moved["why"]
    assert after(project, own, {"util.py": PARSE.replace("eval", "int")})["state"] == "resolved"


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(FIXED, id="replaced"),
        pytest.param(app("ast.literal_eval(text)", top="import ast\n"), id="replaced by a similar name"),
        pytest.param(app("json.loads(text)  # never eval(text)"), id="mentioned in a comment"),
        pytest.param(app("parse(text)", bottom=PARSE.replace("eval", "json.loads")), id="safe helper"),
        pytest.param(
            FIXED | {"tool.py": "def main(line):\n    print(eval(line))\n"}, id="unrelated new match"
        ),
        pytest.param(WITHOUT_THE_LINE, id="line deleted"),
        pytest.param({"app.py": APP.replace("order = eval", "# order = eval")}, id="commented out"),
        pytest.param(WITHOUT_THE_FUNCTION, id="function deleted"),
        pytest.param({"app.py": None}, id="file deleted"),
    ],
)
def test_a_real_fix_resolves_beside_an_older_match_and_its_revert_reappears(project, files):
    own = flag(project, {"old.py": "def other(text):\n    order = eval(text)\n    print(order)\n"})
    assert after(project, own, files)["state"] == "resolved"
    project.git("revert", "--no-edit", "HEAD")
    finding = project.revalidate()[own]
    assert (finding["state"], where(finding)) == ("reappeared", ("app.py", "load", 6))


def test_a_fix_resolves_beside_an_identical_match_that_arrived_while_its_file_slept(project):
    own = flag(project)
    after(project, own, {"later.py": "def other(text):\n    return eval(text)\n"})
    assert after(project, own, FIXED)["state"] == "resolved"


def test_deleted_code_resolves_beside_another_match_that_arrived_while_its_file_slept(project):
    own = flag(project)
    after(project, own, {"util.py": PARSE})
    assert after(project, own, {"app.py": None, "util.py": "import os" + PARSE})["state"] == "resolved"


def test_the_match_can_return_in_another_form(project):
    own = flag(project)
    after(project, own, FIXED)
    assert after(project, own, app("eval(text.lower())"))["state"] == "reappeared"


def test_a_new_match_elsewhere_does_not_bring_a_resolved_finding_back(project):
    own = flag(project)
    after(project, own, FIXED)
    again = app("json.loads(text)", bottom="\n\ndef debug(text):\n    return eval(text)\n")
    assert after(project, own, again)["state"] == "resolved"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        pytest.param(app("run(text)", top="run = eval\n"), "`eval` is in `run`", id="alias"),
        pytest.param(app("run(text)", top="from builtins import eval as run\n"), "`run`", id="import as"),
        pytest.param(app("b.eval(text)", top="import builtins as b\n"), "lives on", id="module alias"),
        pytest.param(app("getattr(builtins, 'eval')(text)"), "lives on", id="getattr"),
        pytest.param(app("(eval)(text)"), "lives on", id="brackets"),
        pytest.param(app("list(map(eval, [text]))[0]"), "lives on", id="passed on"),
        pytest.param(app("HOOKS['x'](text)", top="HOOKS = {'x': eval}\n"), "in `HOOKS`", id="table"),
        pytest.param(
            app("run(text)", top="from util import run\n") | {"util.py": "run = eval\n"},
            "in `run` in util.py",
            id="alias in another file",
        ),
        pytest.param(
            app("parse(text)", bottom="\n\ndef parse(source):\n    run = eval\n    return run(source)\n"),
            "in `parse`",
            id="alias in a helper",
        ),
        pytest.param(app("eval(text"), "parse", id="broken call"),
        pytest.param(app("json.loads(text"), "parse", id="broken fix"),
        pytest.param(app("json.loads(text)", bottom="def (:\n"), "parse", id="broken file"),
        pytest.param(
            app("util.parse(text)") | {"util.py": "def parse(source:\n    return eval(source\n"},
            "util.py",
            id="extracted to a broken file",
        ),
        pytest.param(
            app("json.loads(text)", bottom="x = " + "[" * 900 + "]" * 900), "nested", id="past a limit"
        ),
        pytest.param({"app.py": None, "app.txt": APP}, "app.txt", id="another extension"),
        pytest.param(
            WITHOUT_THE_LINE | {"a.py": PARSE, "b.py": PARSE.replace("parse", "read")},
            "may be the same",
            id="two new matches",
        ),
        pytest.param(
            app("text") | {"web.py": "def view(request):\n    return load(eval(request.GET))\n"},
            "`view` in web.py",
            id="hoisted into a caller",
        ),
        pytest.param(
            {"app.py": APP.replace("eval(text)", "json.dumps(1), request.store(text)")}
            | {"web.py": "class Request:\n    def strip(self, raw):\n        return eval(raw)\n"},
            "`Request.strip` in web.py",
            id="pushed down into a function that it called before",
        ),
        pytest.param({RULE_FILE: None}, "no rule no-eval", id="rule deleted"),
        pytest.param({RULE_FILE: RULE.replace("($$$)", "(($$$")}, "brackets", id="pattern malformed"),
        pytest.param({RULE_FILE: RULE + "  - [\n"}, "no-eval.yml, line", id="rule is no YAML"),
        pytest.param({RULE_FILE: RULE + "constraint: {}\n"}, "`constraints`", id="key misspelt"),
        pytest.param({RULE_FILE: RULE.replace("$$$", "never")}, "has changed", id="rule weakened"),
        pytest.param(
            {RULE_FILE: RULE.replace("$$$", "never")} | FIXED, "has changed", id="weakened and fixed"
        ),
        pytest.param({RULE_FILE: RULE + "ignores: [app.py]\n"}, "does not look", id="file exempted"),
        pytest.param({RULE_FILE: RULE + "severity: off\n"}, "disabled", id="rule switched off"),
        pytest.param(
            {RULE_FILE: RULE.replace("$$$", "$ONE")} | app("eval(text, {})"),
            "as it was",
            id="rule narrowed to miss the rewrite",
        ),
    ],
)
def test_a_change_that_only_looks_like_a_fix_is_left_to_a_person(project, files, why):
    finding = after(project, flag(project), files)
    assert (finding["state"], finding["verdict"]) == (PENDING, "unknown")
    assert why in finding["why"]


def test_calling_an_older_match_instead_is_no_fix(project):
    own = flag(project, {"util.py": PARSE})
    finding = after(project, own, app("util.parse(text)", top="import util\n"))
    assert finding["state"] == PENDING
    assert "now calls `parse` in util.py" in finding["why"]


def test_a_function_that_is_copied_first_and_deleted_later_is_followed(project):
    own = flag(project)
    after(project, own, {"io.py": LOAD})
    assert after(project, own, WITHOUT_THE_FUNCTION)["state"] != "resolved"


def test_a_doubt_is_settled_when_the_other_file_is_mended(project):
    own = flag(project)
    after(project, own, app("util.parse(text)") | {"util.py": "def parse(source:\n    return eval(source\n"})
    finding = after(project, own, {"util.py": PARSE})
    assert (finding["state"], where(finding)) == ("open", ("util.py", "parse", 2))


def test_a_restored_rule_proves_again(project):
    own = flag(project)
    after(project, own, {RULE_FILE: None})
    assert after(project, own, {RULE_FILE: RULE} | FIXED)["state"] == "resolved"


@pytest.mark.parametrize("depth", [(), ("--depth", "1")], ids=["full", "shallow"])
@pytest.mark.parametrize(
    ("files", "state"),
    [
        (
            FIXED
            | {RULE_FILE: RULE.replace("pattern: eval($$$)", "any: [pattern: eval($A), pattern: exec($A)]")},
            "resolved",
        ),
        (FIXED | {RULE_FILE: RULE.replace("$$$", "never")}, PENDING),
        (app("parse(text)", bottom=PARSE), "open"),
    ],
    ids=["rule widened", "rule weakened", "extracted"],
)
def test_history_is_not_needed(project, tmp_path, depth, files, state):
    own = flag(project, {"old.py": "eval(text)\n"})
    project.commit(files)
    clone = project.clone(tmp_path / "clone", *depth)
    assert clone.revalidate("--db", project.store)[own]["state"] == state


TWINS = """\
def load(text, late):
    log("first")
    order = eval(text)
    if late:
        wait()
    order = eval(text)
    return order
"""


@pytest.mark.parametrize("line", [3, 6])
@pytest.mark.parametrize("new", ["    order = json.loads(text)\n", ""], ids=["fixed", "deleted"])
def test_of_two_identical_lines_only_the_fixed_one_resolves(project, line, new):
    first = flag(project, {"app.py": TWINS}, "app.py:3")
    second = project.add("app.py:6", "--rule", "no-eval")
    fixed, other = (first, second) if line == 3 else (second, first)
    lines = TWINS.splitlines(keepends=True)
    project.commit({"app.py": "".join([*lines[: line - 1], new, *lines[line:]])})
    found = project.revalidate()
    assert (found[fixed]["state"], found[other]["state"]) == ("resolved", "open")
    project.commit({"app.py": TWINS})
    found = project.revalidate()
    assert (found[fixed]["state"], where(found[fixed])[2], found[other]["state"]) == (
        "reappeared",
        line,
        "open",
    )


def test_deleting_one_of_two_identical_lines_in_a_row_closes_neither(project):
    line = "    order = eval(text)\n"
    own = flag(project, {"app.py": f"def load(text):\n{line}\n{line}    return order\n"}, "app.py:2")
    for left in (f"\n{line}", f"{line}\n"):
        changed = {"app.py": f"def load(text):\n{left}    log(order)\n    return order\n"}
        assert after(project, own, changed)["state"] != "resolved"


def test_a_twin_that_was_recorded_later_does_not_keep_the_first_from_resolving(project):
    first = flag(
        project, {"app.py": TWINS.replace("    order = eval(text)\n    return", "    return")}, "app.py:3"
    )
    project.commit({"app.py": TWINS})
    second = project.add("app.py:6", "--rule", "no-eval")
    project.commit({"app.py": TWINS.replace("eval", "json.loads", 1)})
    found = project.revalidate()
    assert (found[first]["state"], found[second]["state"]) == ("resolved", "open")


def test_recording_the_moved_match_anew_does_not_resolve_the_old_finding(project):
    own = flag(project)
    project.commit({"app.py": WITHOUT_THE_LINE["app.py"] + PARSE})
    project.add("app.py:14", "--rule", "no-eval", "--new")
    assert project.show(own)["state"] != "resolved"
    project.commit({"app.py": "# A note.\n" + project.read("app.py")})
    assert project.state_after_run(own) != "resolved"


@pytest.mark.parametrize(
    ("rule", "before", "now"),
    [
        ("{pattern: \"open($F, 'w')\"}", "open(name, 'w')", 'open(path, "w")'),
        ("{kind: call, regex: '^os.system'}", "os.system(name)", "(os\n        .system(name))"),
        (
            "{kind: argument_list, has: {nthChild: 1, regex: name}}",
            "run(name)",
            "run(  # noqa\n        name)",
        ),
    ],
    ids=["quotes", "line break", "comment"],
)
def test_a_formatter_or_a_comment_that_defeats_the_rule_is_no_fix(project, rule, before, now):
    code = "def f(name):\n    return {}\n"
    own = flag(
        project, {"app.py": code.format(before)}, "app.py:2", f"id: no-eval\nlanguage: py\nrule: {rule}"
    )
    assert after(project, own, {"app.py": code.format(now)})["state"] == PENDING


def test_deleting_one_of_two_adjacent_twins_never_closes_both(project):
    code = "def load(text):\n    eval(text)\n    eval(text)\n"
    flag(project, {"app.py": code}, "app.py:2")
    project.add("app.py:3", "--rule", "no-eval")
    project.commit({"app.py": code.replace("    eval(text)\n", "", 1)})
    assert [finding["state"] for finding in project.revalidate().values()] != ["resolved", "resolved"]


def test_two_matches_on_one_line_are_told_apart(project):
    project.commit({"app.py": "def add(a, b):\n    return eval(a) + eval(b)\n", RULE_FILE: RULE})
    drafts = [
        Draft(
            condition="It runs text",
            place=Place("app.py", 2, 2, None, at, at + 7),
            proof=RuleProof("no-eval"),
        )
        for at in (11, 21)
    ]
    with Workspace(project.path) as ws:
        left, right = (finding.id for finding in record(ws, drafts))
    project.commit({"app.py": "def add(a, b):\n    return eval(a) + int(b)\n"})
    found = project.revalidate()
    assert (found[left]["state"], found[right]["state"]) == ("open", "resolved")


@pytest.mark.parametrize("place", ["app.py", "app.py::load", "app.py:1-7"])
def test_a_wide_finding_keeps_its_range_and_holds_until_its_last_match_is_gone(project, place):
    own = flag(project, {"app.py": TWINS}, place)
    finding = after(project, own, {"app.py": TWINS.replace("eval", "int", 1)})
    location = finding["location"]
    assert (finding["state"], location["start_line"], location["end_line"]) == ("open", 1, 7)
    assert after(project, own, {"app.py": TWINS.replace("eval", "int")})["state"] == "resolved"


def test_a_comment_silences_the_match_until_it_is_removed(project):
    own = flag(project)
    finding = after(project, own, app("eval(text)  # findings: ignore no-eval"))
    assert (finding["state"], finding["verdict"]) == ("dismissed", "holds")
    assert after(project, own, app("eval(text)  # findings: ignore another-rule"))["state"] == "open"


def test_an_alias_carries_findings_over_to_a_renamed_rule(project):
    own = flag(project)
    renamed = {
        RULE_FILE: RULE.replace("no-eval", "never-eval"),
        ".findings/config.yaml": "rules:\n  aliases: {no-eval: never-eval}\n",
    }
    assert after(project, own, renamed)["state"] == "open"
    assert after(project, own, FIXED)["state"] == "resolved"


def test_an_absence_rule_resolves_only_when_the_check_comes_first(project):
    view = (
        "def create(request):\n    form = OrderForm(request.POST)\n{}    form.save()\n{}    return done()\n"
    )
    check = "    form.full_clean()\n"
    project.commit({"views.py": view.format("", "")})
    own = project.add("views.py:3", "--rule", "python-save-without-validation")
    assert after(project, own, {"views.py": view.format("", check)})["state"] == "open"
    assert after(project, own, {"views.py": view.format(check, "")})["state"] == "resolved"
    assert after(project, own, {"views.py": view.format("", "")})["state"] == "reappeared"


@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("query = f'SELECT * FROM t WHERE id = {key}'\n    db.execute(query)", PENDING),
        ("query = 'SELECT * FROM t WHERE id = ?'\n    db.execute(query, [key])", "resolved"),
    ],
)
def test_an_argument_moved_into_a_variable_is_seen_through(project, body, state):
    other = "\n\ndef label(key):\n    query = f'SELECT {key} FROM t'\n    return query\n"
    code = "def find(db, key):\n    {}\n" + other.replace("{key}", "{{key}}")
    project.commit({"db.py": code.format("db.execute(f'SELECT * FROM t WHERE id = {key}')")})
    own = project.add("db.py:2", "--rule", "python-sql-injection")
    assert after(project, own, {"db.py": code.format(body)})["state"] == state


def test_a_regex_rule_follows_a_line_of_any_file(project):
    rule = "id: no-eval\nregex: '(?i)^debug *= *true'\nfiles: ['*.ini']\n"
    own = flag(project, {"site.ini": "[web]\nport = 80\ndebug = true\n"}, "site.ini:3", rule)
    finding = after(project, own, {"site.ini": "[web]\nDEBUG=True\nport = 80\n"})
    assert (finding["state"], where(finding)[2]) == ("open", 2)
    assert after(project, own, {"site.ini": b"\0\1\2\nDEBUG=True\n"})["state"] == PENDING
    assert after(project, own, {"site.ini": "[web]\nDEBUG=False\nport = 80\n"})["state"] == "resolved"


@pytest.mark.parametrize(
    ("path", "code", "pattern"),
    [
        ("a.go", "package a\nfunc f(x string) {\n\tos.Remove(x)\n}\n", "os.Remove($A)"),
        ("a.c", "#include <a.h>\nvoid f(char *x) {\n  Remove(x);\n}\n", "Remove($A)"),
        ("a.ts", "export class A {\n  f(x: string) {\n    Remove(x);\n  }\n}\n", "Remove($A)"),
        ("A.java", "class A {\n  void f(String x) {\n    Remove(x);\n  }\n}\n", "Remove($A)"),
        ("a.tsx", "import a from 'a';\nfunction f(x: string) {\n  Remove(x);\n}\n", "Remove($A)"),
        ("a.cpp", "#include <a>\nvoid f(char *x) {\n  Remove(x);\n}\n", "Remove($A)"),
        ("A.cs", "class A {\n  void F(string x) {\n    Remove(x);\n  }\n}\n", "Remove($A)"),
        ("a.rs", "use a;\nfn f(x: &str) {\n    Remove(x);\n}\n", "Remove($A)"),
        ("a.rb", "require 'a'\ndef f(x)\n  Remove(x)\nend\n", "Remove($A)"),
        ("a.php", "<?php\nfunction f($x) {\n  Remove($x);\n}\n", "Remove($A)"),
        ("a.kt", "import a\nfun f(x: String) {\n  Remove(x)\n}\n", "Remove($A)"),
        ("a.sh", "set -e\nf() {\n  Remove x\n}\n", "Remove $A"),
    ],
)
def test_a_pattern_is_read_in_the_language_of_its_file(project, path, code, pattern):
    project.commit({path: code})
    own = project.add(f"{path}:3", "--pattern", pattern)
    assert after(project, own, {path: code.replace("Remove", "Archive")})["state"] == "resolved"


def test_a_pattern_follows_its_file_from_javascript_to_typescript(project):
    code = "function load(text) {\n  return eval(text);\n}\n"
    project.commit({"a.js": code})
    own = project.add("a.js:2", "--pattern", "eval($A)")
    finding = after(project, own, {"a.js": None, "a.ts": code.replace("(text) {", "(text: string) {")})
    assert (finding["state"], where(finding)) == ("open", ("a.ts", "load", 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("app.py:5", "--rule", "no-eval"), "nearest match is on line 6"),
        (("app.py:6", "--rule", "no-evl"), "Did you mean no-eval?"),
        (("app.py:6", "--pattern", "eval(($A"), "brackets"),
        ((RULE_FILE, "--rule", "no-eval"), "does not apply"),
    ],
)
def test_a_rule_that_does_not_match_is_refused(project, arguments, message):
    project.commit({"app.py": APP, RULE_FILE: RULE})
    assert message in project.run("add", *arguments, "--condition", "It runs text", code=2).err
    assert project.findings("list", "--all") == []


def test_a_second_run_appends_nothing(project):
    own = flag(project)
    for files in (app("run(text)", top="run = eval\n"), app("parse(text)", bottom=PARSE), WITHOUT_THE_LINE):
        after(project, own, files)
        history = project.show(own)["history"]
        after(project, own, {"notes.txt": str(hash(str(files)))})
        assert project.show(own)["history"] == history


def test_no_secret_of_the_source_or_the_rule_is_stored(project):
    token = "ghp_" + "a1B2" * 9
    flag(project, {"ci.env": f"KEY={token}\n"}, "ci.env:1", f"id: no-eval\nregex: {token}\n")
    assert not any(token.encode() in file.read_bytes() for file in project.store.parent.iterdir())
