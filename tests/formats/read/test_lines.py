"""Compiler-style lines. The files in `printed/` are what the real tools printed for a few faulty files."""

from pathlib import Path

import pytest

from findings.formats.read.registry import read
from findings.model.errors import FindingsError

PRINTED = Path(__file__).with_name("printed")
MYPY = ("no-untyped-def", "high", "Function is missing a type annotation for one or more parameters")
PYLINT = ("C0114", "low", "Missing module docstring")
GCC = ("m.c", 4, 27, "implicit-function-declaration", "medium", "implicit declaration of function ‘printf’")
TSC = ("t.ts", 4, 2, "TS2345", "high", "Argument of type '{ a: string; }' is not assignable")
SHELLCHECK = ("s.sh", 2, 8, "SC2154", "medium", "foo is referenced but not assigned.")
RUFF = ("pkg/a.py", 3, 4, "F841", None, "Local variable `z` is assigned to but never used")


def only_run(text, tool=None):
    [run] = read(text.encode(), "x", tool)
    return run


@pytest.mark.parametrize(
    ("name", "tool", "count", "second"),
    [
        ("mypy", "mypy", 6, ("pkg/a.py", 2, None, *MYPY)),
        ("mypy-pretty", "mypy", 6, ("pkg/a.py", 2, 0, *MYPY)),
        ("pylint", "pylint", 14, ("pkg/a.py", 1, 0, *PYLINT)),
        ("pylint-colorized", "pylint", 14, ("pkg/a.py", 1, 0, *PYLINT)),
        ("pylint-parseable", "pylint", 14, ("pkg/a.py", 1, None, *PYLINT)),
        ("flake8-source", "flake8", 6, ("pkg/a.py", 2, 0, "E302", None, "expected 2 blank lines, found 0")),
        ("ruff-full", "ruff", 5, RUFF),
        ("ruff-concise", "ruff", 5, RUFF),
        ("gcc", "gcc", 6, GCC),
        ("gcc-colour", "gcc", 6, GCC),
        (
            "clang-tidy",
            "clang-tidy",
            4,
            ("m.c", 4, 22, f"clang-diagnostic-{GCC[3]}", "high", "call to undeclared"),
        ),
        ("tsc", "tsc", 2, TSC),
        ("tsc-pretty", "tsc", 2, TSC),
        ("shellcheck", "shellcheck", 4, SHELLCHECK),
        ("shellcheck-gcc", "shellcheck", 4, SHELLCHECK),
        (
            "go-vet",
            "go vet",
            1,
            ("g/g.go", 4, 13, "", None, 'fmt.Printf format %d has arg "s" of wrong type'),
        ),
    ],
)
def test_what_the_real_tools_print_is_read(name, tool, count, second):
    text = (PRINTED / f"{name}.txt").read_text(encoding="utf-8")
    run = only_run(text)
    assert (run.tool, len(run.results), run.failure) == (tool, count, None)
    result = run.results[:2][-1]
    at = result.region
    assert (result.path, at.start_line, at.start_column, result.rule, result.draft.severity) == second[:5]
    assert result.draft.condition.startswith(second[5])
    assert read(text.replace("\n", "\r\n").encode("utf-16"), "x") == [run]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"C:\my app\a.py:3:1: E302 expected 2", (r"C:\my app\a.py", 3, "E302", "expected 2")),
        ("a.c:3:1: error: unused [-Werror=unused-value]", ("a.c", 3, "unused-value", "unused")),
        ("a.c:3:1: error: unused [-Werror,-Wunused-value]", ("a.c", 3, "unused-value", "unused")),
        ("a.py:3: error: Want list[int]", ("a.py", 3, "", "Want list[int]")),
        (
            "app/(shop)/a.ts(3,1): error TS1005: ';' expected.",
            ("app/(shop)/a.ts", 3, "TS1005", "';' expected."),
        ),
        ("Dockerfile:3: warning: Pin it [DL3008]", ("Dockerfile", 3, "DL3008", "Pin it")),
        ("a.py:3: [F401] unused", ("a.py", 3, "F401", "unused")),
        ("a.js:3:1: No eval. [Error/no-eval]", ("a.js", 3, "no-eval", "No eval.")),
        ("2026-01-01T10:00:00.1234567Z a.py:3:1: F401 unused", ("a.py", 3, "F401", "unused")),
        ("a.py:3:1:\xa0F401\xa0unused", ("a.py", 3, "F401", "unused")),
        ("c.py:1: note: See this\na, b.py:3:1: F401 unused", ("a, b.py", 3, "F401", "unused")),
        ("a.py: error: Duplicate module", ("a.py", None, "", "Duplicate module")),
        ("a.py:1:1: E501 long\nprint('b.py:2: error: no')\n^", ("a.py", 1, "E501", "long")),
        ("a.cc:9:4:   required from here\na.cc:3:1: warning: odd [-Wodd]", ("a.cc", 3, "odd", "odd")),
    ],
)
def test_a_line_gives_its_path_rule_and_text(line, expected):
    [result] = only_run(line).results
    assert (result.path, result.region.start_line, result.rule, result.draft.condition) == expected


def test_a_note_is_a_related_place_of_the_diagnostic_before_it():
    run = only_run((PRINTED / "gcc.txt").read_text(encoding="utf-8"))
    assert [(each.path, each.start_line) for each in run.results[4].draft.related] == [("h.h", 1)]


def test_the_output_of_several_tools_gives_a_run_for_each():
    text = "Success: no issues found in 2 source files\na.py:1:1: F401 unused\ns.sh:1:1: note: Quote [SC2086]"
    runs = read(text.encode(), "x")
    assert {run.tool: len(run.results) for run in runs} == {"mypy": 0, "flake8": 1, "shellcheck": 1}


@pytest.mark.parametrize(
    "text",
    [
        "a.py:1: error: Bad  [syntax]\nFound 1 error in 1 file (errors prevented further checking)",
        "a.c:1:10: fatal error: b.h: No such file or directory\ncompilation terminated.",
        "# m/b\nvet: b/b.go:2:12: undefined: x",
        "a.py:1:1: F401 unused\nTraceback (most recent call last):\n  File 'x'",
    ],
)
def test_a_tool_that_stopped_early_has_failed(text):
    assert only_run(text).failure


def test_a_tool_that_failed_before_its_first_result_is_quoted():
    with pytest.raises(FindingsError, match="the tool said: error TS5083: Cannot read"):
        only_run("error TS5083: Cannot read file 'tsconfig.json'.", "tsc")


def test_other_go_linters_are_not_taken_for_go_vet_whose_report_would_close_their_findings():
    run = only_run("a.go:3:9: Error return value is not checked (errcheck)\na.go:4:1: Deprecated (SA1019)")
    assert (run.is_named, [each.rule for each in run.results]) == (False, ["errcheck", "SA1019"])
