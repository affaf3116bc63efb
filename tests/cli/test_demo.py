from tests.support.project import Project, run_findings


def test_the_demo_really_takes_a_finding_through_its_life(tmp_path, monkeypatch):
    monkeypatch.setenv("FINDINGS_DB", str(tmp_path / "real.db"))
    result = run_findings("demo", "--keep", tmp_path / "playground")
    assert result.code == 0
    for step in ("Moved from cart.py:5", "open -> resolved", "resolved -> reappeared", "(exit code 1)"):
        assert step in result.out
    for step in ("Nothing changed", "open -> pending", "+    return max(int(text), 0)", "Clamp quantities"):
        assert step in result.out
    assert not (tmp_path / "real.db").exists()
    monkeypatch.delenv("FINDINGS_DB")
    kept = Project(tmp_path / "playground").findings("list", "--all")
    assert [each["state"] for each in kept] == ["reappeared", "resolved"]


def test_the_demo_leaves_a_folder_with_files_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert run_findings("demo", "--keep", tmp_path).code == 2
    assert [each.name for each in tmp_path.iterdir()] == ["mine.txt"]
