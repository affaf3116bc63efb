"""`--format github` and `--format gitlab`."""

from urllib.parse import unquote

from tests.support.shop import EVAL, FIX_EVAL, SAVE, apply, undo


def annotations(project, *command):
    return project.run(*(command or ["list"]), "--format", "github", code=None).out.splitlines()


def test_a_regression_is_an_error_at_its_line_and_comes_first(shop):
    shop.add(*SAVE, "--severity", "low")
    finding = shop.add(*EVAL, condition="Runs input")
    apply(shop, FIX_EVAL)
    assert [line.split()[0] for line in annotations(shop, "revalidate")] == ["::notice"]
    undo(shop, FIX_EVAL)
    first, _ = annotations(shop, "revalidate")
    assert first.startswith(
        f"::error file=cart.py,line=8,endLine=8,title={finding} reappeared%3A Runs input::Runs input%0A"
    )


def test_text_cannot_start_a_command_or_a_property(project):
    project.commit({"a,line=9.py": "total = 1\n"})
    condition = "100%0A sure,file=x::y\n::add-mask::z\r##[error]w"
    project.add("a,line=9.py:1", condition=condition)
    [line] = annotations(project)
    _, head, message = line.split("::", 2)
    properties = dict(each.split("=", 1) for each in head.removeprefix("warning ").split(","))
    assert list(properties) == ["file", "line", "endLine", "title"]
    assert (unquote(properties["file"]), properties["line"]) == ("a,line=9.py", "1")
    assert unquote(message).startswith("100%0A sure,file=x::y\n")
    assert "##[" not in line and "\n::" not in unquote(message)


def test_annotations_that_github_hides_are_counted(project):
    project.commit({"many.py": "".join(f"v{n} = eval(t{n})\n" for n in range(12))})
    project.run("scan", "--rule", "python-eval")
    *lines, last = annotations(project)
    assert len(lines) == 12 and "2 are only in this log" in last


def test_code_quality_keeps_its_fingerprint_through_a_move_and_places_every_entry(shop):
    placed, unplaced = shop.add(*EVAL, "--severity", "critical"), shop.add(condition="The form is down")
    shop.run("dismiss", shop.add(*SAVE), "--reason", "accepted-risk")
    shop.git("mv", "cart.py", "basket.py")
    report = shop.run("revalidate", "--format", "gitlab").json
    assert [(each["fingerprint"], each["severity"], each["location"]) for each in report] == [
        (placed, "blocker", {"path": "basket.py", "lines": {"begin": 8, "end": 8}}),
        (unplaced, "major", {"path": ".", "lines": {"begin": 1, "end": 1}}),
    ]
    assert all(each["description"] and each["check_name"] for each in report)


def test_code_quality_without_findings_is_an_empty_list(shop):
    assert shop.run("list", "--format", "gitlab").json == []


def test_annotations_put_the_branch_first_and_use_the_lines_of_its_head(shop, monkeypatch):
    old = shop.add(*SAVE, "--severity", "critical")
    shop.git("switch", "-qc", "topic")
    shop.replace("cart.py", "return price", "return eval(price)")
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.commit({"cart.py": "import os\n" * 10 + shop.read("cart.py")})
    shop.git("switch", "-q", "--detach")
    shop.git("merge", "-q", "--no-edit", "topic")
    monkeypatch.setenv("GITHUB_REF", "refs/pull/7/merge")
    new = shop.add("cart.py:31", "--pattern", "eval($X)", "--severity", "high")
    for command in ("revalidate", "summary"):
        first, second = annotations(shop, command, "--base", "main")
        assert first.startswith(f"::error file=cart.py,line=21,endLine=21,title={new}")
        assert second.startswith(f"::error file=cart.py,line=13,endLine=13,title={old}")


def test_the_sarif_of_a_run_has_only_alerts_and_places_each(shop):
    unplaced = shop.add(condition="The form is down")
    shop.add(*EVAL)
    shop.run("dismiss", shop.add(*SAVE), "--reason", "accepted-risk")
    apply(shop, FIX_EVAL)
    for command in ("revalidate", "summary"):
        [result] = shop.run(command, "--format", "sarif").json["runs"][0]["results"]
        assert result["properties"]["id"] == unplaced
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "."
