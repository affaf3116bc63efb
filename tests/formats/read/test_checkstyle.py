import pytest

from findings.formats.read.registry import read
from findings.model.errors import FindingsError

REPORT = """<?xml version="1.0" encoding="{encoding}"?>{doctype}
<checkstyle version="4.3">
  <file name="a.js">
    <error line="2" column="6" severity="info" message="Größe &amp; {text}" source="eslint.rules.no-eval"/>
    <error line="undefined" severity="fatal" message="About the file" source="eslint.rules.x"/>
  </file>
  <file name="clean.js"/>
  <file name="broken.js"><exception><![CDATA[It crashed]]></exception></file>
</checkstyle>"""


def report(encoding="UTF-8", doctype="", text="more"):
    return REPORT.format(encoding=encoding, doctype=doctype, text=text).encode(encoding)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_results_files_and_the_tool_are_read(encoding):
    [run] = read(report(encoding), "x")
    assert (run.tool, run.listed, run.unread) == ("eslint", ["a.js", "clean.js", "broken.js"], ["broken.js"])
    assert [
        (
            each.rule,
            each.region.start_line,
            each.region.start_column,
            each.draft.severity,
            each.draft.condition,
        )
        for each in run.results
    ] == [("no-eval", 2, 5, "low", "Größe & more"), ("x", None, None, "high", "About the file")]


@pytest.mark.parametrize("value", ['"text"', 'SYSTEM "{own_file}"'])
def test_entities_are_refused(value, tmp_path):
    (tmp_path / "entity").write_text("text")
    doctype = f"<!DOCTYPE checkstyle [<!ENTITY e {value.format(own_file=(tmp_path / 'entity').as_uri())}>]>"
    with pytest.raises(FindingsError, match="never expanded or fetched"):
        read(report(doctype=doctype, text="&e;"), "x")
