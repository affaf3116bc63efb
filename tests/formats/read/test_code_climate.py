import json

from findings.formats.read.registry import read
from findings.model.draft import Place

ISSUE = {
    "type": "Issue",
    "engine_name": "rubocop",
    "check_name": "Style/Comma",
    "description": "Space before a comma",
    "categories": ["Style"],
    "severity": "minor",
    "content": {"body": "Why it matters"},
    "location": {
        "path": "a.rb",
        "positions": {"begin": {"line": 7, "column": 3}, "end": {"line": 8, "column": 4}},
    },
    "other_locations": [{"path": "b.rb", "lines": {"begin": 1, "end": 2}}],
}


def test_a_list_and_an_engines_stream_give_the_same_results():
    values = [{"type": "measurement", "name": "lines", "value": 3}, ISSUE]
    [run] = read(json.dumps(values).encode(), "x")
    assert read("".join(f"{json.dumps(each)}\0" for each in values).encode(), "x") == [run]
    [result] = run.results
    at, draft = result.region, result.draft
    assert (run.tool, run.skipped, result.rule, result.path) == ("rubocop", 1, "Style/Comma", "a.rb")
    assert (at.start_line, at.start_column, at.end_line, at.end_column) == (7, 2, 8, 3)
    assert (draft.category, draft.evidence, draft.related) == (
        "style",
        "Why it matters",
        (Place("b.rb", 1, 2),),
    )


def test_the_five_severities_keep_their_order():
    issues = [ISSUE | {"severity": each} for each in ("info", "minor", "major", "critical", "blocker")]
    [run] = read(json.dumps(issues).encode(), "x")
    assert [each.draft.severity for each in run.results] == ["info", "low", "medium", "high", "critical"]


def test_an_empty_list_is_a_clean_report_of_the_named_tool():
    assert [(run.tool, run.results) for run in read(b"[ ]\n", "x", "ruff")] == [("ruff", ())]
