"""CSV and TSV, in and out."""

import csv
import io

import pytest

from findings.formats.read.registry import read
from findings.formats.write.csv import guarded, unguarded
from findings.model.errors import FindingsError

ROWS = [["Message", "File", "Line", "Severity"], ['Two, "quoted";\nlines', "a b.py", "1204", "High"]]


def saved(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        saved(ROWS),
        saved(ROWS, "\t"),
        "sep=;\n" + saved(ROWS, ";"),
        saved([['Review of "cart', "", "", ""], [""] * 4, *ROWS, [""] * 4, ROWS[0]], ";"),
        saved([["", *row, "", ""] for row in ROWS]),
        saved([row[::-1] for row in ROWS]).replace("File", " file_path "),
        saved(ROWS).replace("1204", '"1,204"'),
        saved(ROWS, ";").replace("1204", "1204,00"),
        saved([*ROWS, ["Total", "", "1204", ""]]).replace("1204", "1.204E+03"),
        saved(ROWS).replace("a b.py,1204", "a b.py:1204,"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(text):
    [run] = read(text.encode("utf-8-sig"), "x")
    [result] = run.results
    assert (result.draft.condition, result.draft.severity) == (ROWS[1][0], "high")
    assert (run.tool, result.path, result.region.start_line) == (None, "a b.py", 1204)


def test_rows_with_a_tool_or_a_rule_are_a_scanners_results():
    text = b"tool,rule,message,path,line,column\nlint,R1,Bad,a.py,2,5\n,R2,Worse,a.py,3,\n,,Odd,a.py,4,\n"
    runs = read(text, "x")
    assert [(run.tool, run.is_named, run.results[0].rule) for run in runs] == [
        ("lint", True, "R1"),
        ("csv", False, "R2"),
        (None, True, ""),
    ]
    assert runs[0].results[0].region.start_column == 4


def test_what_is_left_out_is_named():
    [run] = read(b"message,file,owner\nBad,a.py,me\n,Total: 1,\n", "x")
    assert (len(run.results), run.skipped) == (1, 1)
    assert run.remarks == [
        "Left out unknown columns: owner.",
        "Left out 1 row without a condition, such as line 3.",
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\tx", "'=1", "007", "1-2", "TRUE"])
def test_text_stays_text_in_a_spreadsheet_and_on_the_way_back(text):
    assert guarded(text) == f"'{text}"
    assert unguarded(guarded(text)) == text
    assert unguarded("'os' is unused") == guarded("'os' is unused") == "'os' is unused"


def test_a_reviewers_table_in_markdown_with_a_column_of_source_code_is_no_scanners_report():
    text = b"| File | Line | Code | Issue |\n|:--|---|---|--:|\n| `a.py` | 2 | eval(x) | Unsafe |\n"
    [run] = read(text, "x")
    assert (run.tool, [(each.path, each.region.start_line) for each in run.results]) == (None, [("a.py", 2)])
    assert read(text.replace(b"eval(x)", b"S307"), "x")[0].results[0].rule == "S307"


def test_a_table_without_a_column_for_the_condition_is_told_so():
    with pytest.raises(FindingsError, match="line 2: no column says what the problem is"):
        read(b"Review\nFile,Line,Remark\na.py,2,Unsafe\n", "x")
