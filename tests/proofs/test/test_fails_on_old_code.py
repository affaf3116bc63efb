"""Changes that look like a fix, and fixes whose test was never seen failing. unittest starts fastest."""

import py_compile
import sysconfig
import time
import venv
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.support.proving import require

BUG = "def total(a, b):\n    return a - b\n"
FIX = "def total(a, b):\n    return a + b\n"
COMMAND = "python -m unittest test_cart"
ADDS = "assert cart.total(1, 2) == 3"


def module(header="", **bodies):
    methods = "".join(f"    def test_{name}(self):\n        {body}\n" for name, body in bodies.items())
    return {
        "test_cart.py": f"import unittest\nimport cart\n{header}\nclass Cart(unittest.TestCase):\n{methods}"
    }


def failing(project, files):
    project.commit({"cart.py": BUG} | files)
    assert project.attach(COMMAND, anchored="cart.py").verdict == "holds"


def unproved(project, files=(), command=COMMAND, anchored="cart.py", **options):
    project.commit({anchored: BUG} | dict(files))
    project.record(command, anchored=anchored, **options)


def without_history(project):
    project.claim = replace(
        project.claim, held=replace(project.claim.held, blob="1" * 40), held_commit="1" * 40
    )


def test_an_edited_test_resolves_only_with_the_fix(project):
    failing(project, module(adds=ADDS))
    project.write(module(adds="assert cart.total(2, 0) == 2"))
    assert project.result() == "unknown: blind"
    project.write({"cart.py": FIX} | module(adds="assert cart.total(2, 2) == 4"))
    assert project.result() == "gone: passes"
    without_history(project)
    assert project.result() == "gone: passes"


def test_layout_comments_and_new_neighbours_leave_a_test_the_same(project):
    failing(project, module(adds=ADDS))
    without_history(project)
    project.write({"cart.py": FIX} | module(new="pass", adds="assert cart.total( 1,2 )==3  # Sums."))
    assert project.result() == "gone: passes"


def test_a_failing_test_cannot_be_removed_from_among_several(project):
    failing(project, module(adds=ADDS, other="assert cart.total(0, 0) == 0", label="assert cart.__doc__"))
    project.write({"cart.py": f'"Label."\n{BUG}'} | module(other="pass", label="assert cart.__doc__"))
    outcome = project.outcome()
    assert outcome.cause == "nothing-ran"
    assert "test_adds" in outcome.why


def test_a_test_gutted_while_another_still_fails_stays_owed(project):
    failing(project, module(adds=ADDS, label="assert cart.__doc__"))
    project.commit(module(adds="pass", label="assert cart.__doc__"))
    assert project.result() == "holds: fails"
    project.write({"cart.py": f'"Label."\n{BUG}'})
    assert project.result() == "unknown: blind"


def test_a_test_that_is_only_renamed_is_checked_backwards(project):
    failing(project, module(adds=ADDS))
    project.write({"cart.py": FIX} | module(sums=ADDS))
    outcome = project.outcome()
    assert outcome.verdict == "gone"
    assert "test_sums" in outcome.output


def test_an_empty_twin_cannot_shadow_the_test(project):
    failing(project, module(adds=ADDS))
    project.replace("test_cart.py", ADDS, f"{ADDS}\n    def test_adds(self): pass")
    assert project.result() == "unknown: blind"


@pytest.mark.parametrize("change", [("SUM = 3", "SUM = -1"), ("assert value == SUM", "pass")])
def test_a_helper_or_constant_is_part_of_the_test_even_without_history(project, change):
    failing(
        project, module("SUM = 3\ndef check(value):\n    assert value == SUM", adds="check(cart.total(1, 2))")
    )
    without_history(project)
    project.replace("test_cart.py", *change)
    assert project.result() == "unknown: never-failed"


def test_rewritten_test_data_or_a_patch_closes_nothing(project):
    files = module(adds="assert str(cart.total(1, 2)) == open('testdata/sum').read()")
    failing(project, files | {"testdata/sum": "3"})
    project.write({"testdata/sum": "-1"})
    assert project.result() == "unknown: blind"
    project.write({"testdata/sum": "3"})
    project.replace("test_cart.py", "import cart", "import cart\ncart.total = lambda a, b: a + b")
    assert project.result() == "unknown: blind"


@pytest.mark.parametrize(
    ("header", "body", "cause"),
    [
        ("from cart import checked", "checked()", "never-failed"),
        ("", "from cart import checked", "other-failure"),
        ("", "cart.checked()", "other-failure"),
        ("", "cart.total(1, 2, strict=True)", "other-failure"),
        ("", "open('limits.txt')", "blind"),
    ],
)
def test_failing_for_lack_of_something_new_is_no_evidence(project, header, body, cause):
    unproved(project)
    code = BUG.replace("a, b", "a, b, strict=False") + "def checked(): pass\n"
    project.write({"cart.py": code, "limits.txt": ""} | module(header, adds=body))
    assert project.result() == f"unknown: {cause}"


def test_expect_can_say_that_the_missing_name_is_the_condition(project):
    unproved(project, expect="has no attribute 'checked'")
    project.write({"cart.py": f"{BUG}def checked(): pass\n"} | module(adds="cart.checked()"))
    assert project.result() == "gone: passes"


def test_expect_is_not_found_in_the_source_that_a_traceback_echoes(project):
    project.commit({"cart.py": BUG} | module(adds="assert cart.total(1, None) == 3, 'wrong sum'"))
    for command in (COMMAND, "pytest"):
        assert project.attach(command, expect="wrong sum").cause == "other-failure"


def test_breaking_over_a_rename_does_not_count_as_seeing_the_condition(project):
    unproved(project, module(adds="cart.total(1, 2)"))
    project.replace("cart.py", "total", "add_up")
    assert project.result() == "holds: fails"
    project.write({"cart.py": BUG})
    assert project.outcome().verdict == "unknown"


def test_a_doctest_beside_the_code_cannot_be_rewritten_to_pass(project):
    project.commit(
        {"cart.py": 'def total(a, b):\n    """\n    >>> total(1, 2)\n    3\n    """\n    return a - b\n'}
    )
    assert project.attach("pytest --doctest-modules cart.py", anchored="cart.py").verdict == "holds"
    project.replace("cart.py", "    3", "    -1")
    assert project.outcome().verdict == "unknown"
    project.replace("cart.py", "    -1", "    3")
    project.replace("cart.py", "a - b", "a + b")
    assert project.result() == "gone: passes"


def test_the_control_catches_a_test_that_fails_in_any_scratch_tree(project):
    unproved(project, {".gitignore": "build/\n"})
    project.write(
        {"build/out": "", "cart.py": f"{BUG}\n"} | module("import os", adds="assert os.path.exists('build')")
    )
    assert project.result() == "unknown: no-control"


def test_code_that_was_committed_after_the_finding_is_found_in_history(project):
    project.commit({"cart.py": FIX})
    project.write({"cart.py": BUG})
    project.record(COMMAND, anchored="cart.py")
    project.commit()
    project.commit({"cart.py": FIX} | module(adds=ADDS))
    assert project.result() == "gone: passes"


def test_a_commit_with_other_code_than_held_is_not_used(project):
    project.commit({"cart.py": "def total(a, b):\n    return 0\n"})
    project.write({"cart.py": BUG})
    project.record(COMMAND, anchored="cart.py")
    project.write(module(adds="assert cart.total(2, 0) == 2"))
    assert project.result() == "unknown: never-failed"


@pytest.mark.parametrize("by_hook", [False, True])
def test_an_editable_install_runs_the_old_code_in_the_scratch_tree(project, by_hook):
    venv.create(project.path / ".venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": project.path / ".venv"}))
    source = str(project.path / "src")
    (packages / "hook.py").write_text(
        "import importlib.machinery, sys\n"
        "class Finder:\n"
        f"    find_spec = lambda name, *_: importlib.machinery.PathFinder.find_spec(name, [{source!r}])\n"
        "sys.meta_path.append(Finder)\n"
    )
    (packages / "shop.pth").write_text("import hook" if by_hook else source)
    unproved(project, {".gitignore": ".venv\n"}, f".venv/bin/{COMMAND}", "src/cart.py")
    project.write({"src/cart.py": FIX} | module(adds=ADDS))
    assert project.result() == "gone: passes"


def test_packages_are_borrowed_and_workspace_links_lead_to_the_old_code(project):
    require("node")
    code = "packages/cart/index.js"
    project.commit(
        {
            ".gitignore": "node_modules\n",
            "node_modules/three/index.js": "module.exports = 3;",
            "package.json": '{"scripts": {"test": "node --test --test-reporter=tap"}}',
            code: "exports.total = (a, b) => a - b;",
        }
    )
    (project.path / "node_modules/@shop").mkdir()
    (project.path / "node_modules/@shop/cart").symlink_to("../../packages/cart")
    project.record("npm test -- cart.test.js", anchored=code)
    project.replace(code, "a - b", "a + b")
    check = 'require("assert").equal(require("@shop/cart").total(1, 2), require("three"))'
    project.write({"cart.test.js": f'require("node:test")("adds", () => {check});'})
    assert project.result() == "gone: passes"


def test_stale_bytecode_of_a_fix_that_was_taken_back_closes_nothing(project):
    failing(project, module(adds=ADDS))
    file = project.path / "cart.py"
    time.sleep(1 - time.time() % 1 if time.time() % 1 > 0.5 else 0)
    file.write_text(FIX)
    py_compile.compile(file, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    file.write_text(BUG)
    assert project.result() == "holds: fails"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_from_inside_a_hook_the_check_fires_no_hook_and_changes_no_byte(project, monkeypatch):
    unproved(project)
    asks_git = "assert subprocess.run(['git', 'add', '-A']).returncode == 0 if 'scratch' in __file__ else 1"
    project.write({"cart.py": FIX} | module("import subprocess", adds=f"{asks_git}; {ADDS}"))
    for name in ("post-checkout", "post-index-change", "reference-transaction"):
        project.write({f".git/hooks/{name}": f"#!/bin/sh\ntouch '{project.path}/fired'\n"})
        (project.path / ".git/hooks" / name).chmod(0o755)
    monkeypatch.setenv("GIT_DIR", str(project.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project.path / ".git/index"))
    before = snapshot(project.path)
    assert project.result() == "gone: passes"
    assert snapshot(project.path) == before


def test_an_old_link_does_not_carry_todays_tests_out_of_the_scratch_tree(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project.path / "tests").symlink_to(tmp_path / "outside")
    unproved(project)
    project.write({"tests": None, "cart.py": FIX, "tests/data": ""} | module(adds=ADDS))
    assert project.result() == "gone: passes"
    assert not list((tmp_path / "outside").iterdir())


def test_uncommitted_changes_beside_the_findings_code_do_not_prevent_the_check(project):
    project.commit({"cart.py": BUG})
    project.write({"cart.py": f"{BUG}LIMIT = 1\n"})
    project.record(COMMAND, anchored="cart.py")
    project.write({"cart.py": FIX} | module(adds=ADDS))
    assert project.result() == "gone: passes"


def test_submodules_and_ignored_files_are_there_in_the_scratch_tree(project, tmp_path):
    library = project.init(tmp_path / "library")
    library.commit({"numbers.py": "THREE = 3"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path))
    unproved(project, {".gitignore": "local.py\n", "local.py": "ONE = 1"})
    header = "import local, library.numbers"
    project.write(
        {"cart.py": FIX} | module(header, adds="assert cart.total(local.ONE, 2) == library.numbers.THREE")
    )
    assert project.result() == "gone: passes"
    assert (project.path / "library/numbers.py").exists()


def test_a_name_that_only_the_old_code_lacks_is_a_real_failure(project):
    unproved(project, {"cart.py": FIX.replace("+ b", "+ misspelt")})
    project.write({"cart.py": FIX} | module(adds=ADDS))
    assert project.result() == "gone: passes"


def test_a_skip_is_seen_behind_a_script_that_hides_unittest(project, monkeypatch):
    body = f"self.skipTest('off') if 'SHOP_OFF' in os.environ else None; {ADDS}"
    project.commit(
        {"cart.py": BUG, "manage.py": "import unittest; unittest.main(None)"} | module("import os", adds=body)
    )
    assert project.attach("python manage.py", anchored="cart.py").verdict == "holds"
    monkeypatch.setenv("SHOP_OFF", "1")
    assert project.result() == "unknown: skipped"
