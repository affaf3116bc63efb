import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.syntax.suppressions import silenced

# The flagged line is the one with RISK in it.
SILENCED = [
    ("RISK  # findings: ignore", "no-eval", None),
    ("RISK  # findings: ignore other, no-eval -- checked above", "no-eval", None),
    ("RISK  # findings: ignore -- checked above", "no-eval", None),
    ("// findings: ignore[no-eval]\n// The input is ours.\nRISK", "no-eval", None),
    ("<!-- findings: ignore -->\nRISK", "no-eval", None),
    ("{/* findings: ignore */}\nRISK", "no-eval", None),
    ("# findings: ignore-file no-eval\n\nx\nRISK", "no-eval", None),
    ("x\n# ast-grep-ignore: no-eval\nRISK", "no-eval", None),
    ("# ast-grep-ignore\n\nx\nRISK", "no-eval", None),
    ("RISK  # findings: ignore S307", "S307", "ruff"),
    ("RISK  # noqa", "S307", "ruff"),
    ("RISK  # NOQA:E501,S307 it is ours", "S307", "Ruff"),
    ("RISK  # type: ignore  # noqa: E501 S307", "S307", "ruff"),
    ("it = RISK('#')  # noqa", "S307", "ruff"),
    ("RISK  # noqa: E5", "E501", "flake8"),
    ("RISK\n# ruff: noqa: S307", "S307", "ruff"),
    ("RISK  # nosec", "B307", "Bandit"),
    ("RISK  # nosec the input is ours", "B307", "Bandit"),
    ("RISK  # nosec B101, B307", "B307", "Bandit"),
    ("RISK // #nosec G204", "G204", "gosec"),
    ("# nosemgrep: no-eval\nRISK", "rules.no-eval", "Semgrep OSS"),
    ("RISK // eslint-disable-line no-eval", "no-eval", "ESLint"),
    ("// eslint-disable-next-line a/b, no-eval -- why\nRISK", "no-eval", "ESLint"),
    ("/* eslint-disable */\nx\nRISK", "no-eval", "ESLint"),
    ('/* eslint no-eval: "off" */\nRISK', "no-eval", "ESLint"),
    ("RISK //nolint:errcheck,gosec // why", "errcheck", "golangci-lint"),
    ("RISK //nolint:gosec", "G204", "gosec"),
    ("RISK  # type: ignore[arg-type]", "arg-type", "mypy"),
    ("# pylint: disable=eval-used\nx\nRISK", "eval-used", "pylint"),
    ("RISK // NOSONAR", "java:S1523", "SonarQube"),
    ("RISK  # noqa", "X1", "a tool of our own"),
    ("fn f<'a>(x: &'a str) { RISK } // findings: ignore", "no-eval", None),
]
NOT_SILENCED = [
    ("RISK  # findings: ignore other", "no-eval", None),
    ("RISK  # findings: ignore no-eval-2", "no-eval", None),
    ("RISK  # noqa", "no-eval", None),
    ("x  # findings: ignore\nRISK", "no-eval", None),
    ("RISK\n# findings: ignore", "no-eval", None),
    ("RISK('# findings: ignore')", "no-eval", None),
    ('text = """\n# findings: ignore-file\n"""\nRISK', "no-eval", None),
    ("text = `\n/* eslint-disable */\n`\nRISK", "no-eval", "ESLint"),
    ('RISK("a \\" # noqa")', "S307", "ruff"),
    ("RISK  # we never write noqa here", "S307", "ruff"),
    ("RISK  # noqa: E501", "S307", "ruff"),
    ("RISK  # noqa: S3", "S307", "ruff"),
    ("# noqa\nRISK", "S307", "ruff"),
    ("RISK  # nosec", "S307", "ruff"),
    ("RISK  # nosec B101", "B307", "Bandit"),
    ("RISK // eslint-disable-next-line", "no-eval", "ESLint"),
    ("/* eslint-disable no-eval */\n/* eslint-enable */\nRISK", "no-eval", "ESLint"),
    ("RISK\n/* eslint-disable */", "no-eval", "ESLint"),
    ("x  # pylint: disable=eval-used\nRISK", "eval-used", "pylint"),
    ("RISK  # type: ignore[misc]", "arg-type", "mypy"),
]


@pytest.mark.parametrize(
    ("source", "rule", "tool", "expected"),
    [(*case, True) for case in SILENCED] + [(*case, False) for case in NOT_SILENCED],
)
def test_a_comment_silences_only_its_own_rule_tool_and_line(source, rule, tool, expected):
    line = source[: source.index("RISK")].count("\n") + 1
    assert silenced(source, line, line, rule, tool) is expected


def test_deep_inside_a_long_range_only_a_comment_that_names_the_rule_counts():
    source = "def f():\n" + "    step()\n" * 8 + "    step()  # noqa{}\n"
    assert not silenced(source.format(""), 1, 10, "C901", "ruff")
    assert silenced(source.format(": C901"), 1, 10, "C901", "ruff")


@given(st.lists(st.sampled_from(["#", "//", "/*", "*/", "'", '"', "`", "\\", "\n", " ", "noqa", ": ", "E1"])))
def test_comments_for_other_tools_never_silence_and_never_crash(pieces):
    source = "".join(pieces)
    assert not silenced(source, 1, 3, "E1", None)
    assert silenced(f"x  # noqa\n{source}", 1, 1, "E1", "ruff")
