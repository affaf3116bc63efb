"""No result is dropped, or pinned on the wrong file."""

import json

import pytest

from tests.support.scanners import RUFF, imported, result, sarif


def places(answer):
    return [
        (each["location"]["path"], each["location"]["start_line"])
        if each["location"]
        else each["proof"]["target"]
        for each in answer["findings"]
    ]


def test_a_result_without_a_file_is_kept_with_its_own_path(project):
    project.commit({"old/cart.py": "x\n", "app/cart.py": "x\n", "METADATA": "x\n", ".gitignore": "*.jar\n"})
    project.commit({"old/cart.py": None, "cart.py": "x\n", "stdio.h": "x\n", "lib.jar": b"PK\0"})
    for path in (
        "library/shop",
        "app",
        "lib.jar",
        "old/cart.py",
        "usr/lib/x/METADATA",
        "/usr/include/stdio.h",
    ):
        assert places(imported(project, sarif(result(path, 1)))) == [path]
    assert places(imported(project, sarif(result(f"{project.path}/b/cart.py", 1)))) == ["b/cart.py"]


def test_a_path_inside_an_image_is_not_taken_for_a_file_here(project):
    project.commit({"package.json": "{}\n"})
    report = sarif(result("/app/package.json", 1), properties={"imageName": "shop:1"})
    assert places(imported(project, report)) == ["/app/package.json"]


def test_a_range_past_the_end_is_cut_short(project):
    project.commit({"w.yml": "jobs:\n  a:\n    run: x\n"})
    [found] = imported(project, sarif(result("w.yml", 2, region={"endLine": 9, "endColumn": 40})))["findings"]
    assert (found["location"]["start_line"], found["location"]["end_line"]) == (2, 3)


def test_the_snippet_and_the_working_directory_choose_among_files(project):
    project.commit(
        {"main.tf": "variable a {}\n", "a/main.tf": "resource a {}\n", "b/main.tf": "module b {}\n"}
    )
    quoting = result("main.tf", 1, region={"snippet": {"text": "resource a"}})
    assert places(imported(project, sarif(quoting), "--dry-run")) == [("a/main.tf", 1)]
    for folder, expected in (
        (f"{project.path.as_uri()}/b/", ("b/main.tf", 1)),
        ("file:///builds/shop/b", ("b/main.tf", 1)),
        (f"{project.path.as_uri()}/c/", "c/main.tf"),
    ):
        report = sarif(result("main.tf", 1), invocations=[{"workingDirectory": {"uri": folder}}])
        assert places(imported(project, report, "--dry-run")) == [expected]


def test_results_in_one_string_are_different_findings_and_keep_their_own_dismissal(project):
    def report(*columns):
        return sarif(*(result("w.yml", 1, region={"startColumn": at, "endColumn": at + 5}) for at in columns))

    project.commit({"w.yml": 'run: "first other"\n'})
    first, other = imported(project, report(7, 13))["created"]
    project.run("dismiss", first, "--reason", "false-positive")
    assert imported(project, report(7, 13))["batch"] is None
    assert len(project.revalidate()) == 2
    project.commit({"w.yml": 'run: "other"\n'})
    found = imported(project, report(7))["findings"][0]
    assert (found["id"], found["state"]) == (other, "open")


@pytest.mark.parametrize("output_format", ["sarif", "concise"])
def test_ruffs_lines_in_a_notebook_are_mapped_to_their_cells(project, output_format):
    def take(*sources):
        cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# Title\n", "Text"]}] + [
            {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": source}
            for source in sources
        ]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        project.commit({"nb.ipynb": json.dumps(notebook, indent=1)})
        return imported(project, RUFF.with_format(output_format).report(project), "--scope", ".")["findings"]

    [first] = take(["x = '1'\n", 'print("é", eval(x))'])
    [again] = take(["k = 3\n"], [], ["%%bash\n", "ls"], "a = 1\nb = 2", ["x = '1'\n", 'print("é", eval(x))'])
    assert (again["id"], again["state"]) == (first["id"], "open")
    assert "eval(x)" in project.read("nb.ipynb").split("\n")[again["location"]["start_line"] - 1]
    assert take(["x = '1'\n", 'print("é", int(x))'])[0]["state"] == "resolved"


def test_the_counts_add_up_to_the_reports(shop):
    shop.commit({".findings/config.yaml": "scan: {exclude: [test_cart.py]}"})
    imported(shop, sarif(result("cart.py", 8), result("cart.py", 20, "X")))
    results = [result("cart.py", line) for line in (8, 13, 13)] + [result("test_cart.py", 1)]
    report = sarif(*results, result("cart.py", 1, kind="pass"), result("cart.py", 1, "Y", kind="open"))
    counts = imported(shop, report, "--dry-run")["counts"]
    assert counts == {"results": 6, "new": 1, "known": 1, "repeated": 1, "not_placed": 0, "left_out": 3}
    assert "1 new, 1 known (1 open), 1 repeated, 3 left out." in shop.run("import", "-", stdin=report).out


@pytest.mark.parametrize(
    "report",
    [
        sarif(result("cart.py", 8, level="dire")),
        '{"message": "Bad", "severity": "DIRE", "location": {"path": "cart.py"}}',
        '[{"description": "Bad", "check_name": "E1", "severity": "dire"}]',
        '<checkstyle><file name="cart.py"><error message="Bad" severity="dire"/></file></checkstyle>',
        "message,severity\nBad,Dire",
        "condition: Bad\nseverity: dire",
    ],
)
def test_an_unknown_severity_gives_a_warning_in_any_format(shop, report):
    run = shop.run("import", "-", "--json", stdin=report)
    assert "Unknown severity (dire)" in run.err and run.json["findings"][0]["severity"] == "medium"


def test_what_list_writes_as_csv_is_read_back(shop, tmp_path):
    shop.add("cart.py:8", "--tag", "a", condition='=SUM(1;2), "größe"\nand more')
    imported(shop, sarif(result("cart.py", 13)))
    table = shop.run("list", "--format", "csv").out
    assert "\"'=SUM(1;2)" in table
    assert imported(shop, table)["batch"] is None
    keys = ("condition", "location", "proof", "severity", "tags")
    copies = imported(shop.clone(tmp_path / "other" / shop.path.name), table)["findings"]
    assert [[each[key] for key in keys] for each in copies] == [
        [each[key] for key in keys] for each in shop.findings("list")
    ]


def test_a_result_about_a_whole_notebook_is_not_pinned_on_its_first_cell(project):
    notebook = {"cells": [{"cell_type": "code", "source": ["import os"]}]}
    project.commit({"nb.ipynb": json.dumps(notebook, indent=1)})
    report = sarif(result("nb.ipynb", 1, region={"startColumn": 1, "endColumn": 1}))
    assert places(imported(project, report)) == [("nb.ipynb", 1)]
    assert "leaves 1 known finding on the list" in project.run("import", "-", "--baseline", stdin=report).err
