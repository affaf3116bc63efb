"""Every adapter against its real runner, on one small project in the runner's language."""

from dataclasses import dataclass

import pytest

from tests.support.proving import ProvedProject, require, use_runners


@dataclass
class Sample:
    """`total` subtracts where it should add. Each pair is a text in the test file, and its replacement."""

    program: str
    command: str
    code: str
    test: str
    files: dict[str, str]
    check: str
    skip: tuple[str, str]
    name: str = "test_total"
    optional: tuple[str, str] | None = None
    """Marks the test so that it may either pass or fail."""
    must_fail: tuple[str, str] | None = None
    """Marks the test as a strictly expected failure."""


PYTHON = "def total(a, b):\n    return a - b\n"
JS_CHECK = 'assert.equal(total(1, 2), 3, "wrong sum");'


def javascript(program, command, header, exports, **extra):
    test = f'{header}\n\ndescribe("cart", () => {{\n  it("adds up", () => {{\n    {JS_CHECK}\n  }});\n}});\n'
    files = {
        "package.json": '{"name": "shop"}',
        "cart.js": f"function total(a, b) {{\n  return a - b;\n}}\n{exports}\n",
        "cart.test.js": test,
    }
    return Sample(
        program, command, "cart.js", "cart.test.js", files, JS_CHECK, ("it(", "it.skip("), "adds up", **extra
    )


REQUIRES = 'const assert = require("node:assert");\nconst { total } = require("./cart.js");'
SAMPLES = {
    "pytest": Sample(
        "pytest",
        "python -m pytest -q --color=yes tests/test_cart.py::test_total",
        "cart.py",
        "tests/test_cart.py",
        {
            "cart.py": PYTHON,
            "tests/test_cart.py": """
                import pytest
                from cart import total

                def test_total():
                    assert total(1, 2) == 3, "wrong sum"
                """,
        },
        'assert total(1, 2) == 3, "wrong sum"',
        ("def test", "@pytest.mark.skip\ndef test"),
        optional=("def test", "@pytest.mark.xfail\ndef test"),
        must_fail=("def test", "@pytest.mark.xfail(strict=True, reason='F-example')\ndef test"),
    ),
    "unittest": Sample(
        "python",
        "python -m unittest -k test_total",
        "cart.py",
        "test_cart.py",
        {
            "cart.py": PYTHON,
            "test_cart.py": """
                import unittest
                from cart import total

                class Cart(unittest.TestCase):
                    def test_total(self):
                        self.assertEqual(total(1, 2), 3, "wrong sum")
                """,
        },
        'self.assertEqual(total(1, 2), 3, "wrong sum")',
        ("    def test", '    @unittest.skip("later")\n    def test'),
        must_fail=("    def test", "    @unittest.expectedFailure\n    def test"),
    ),
    "node": javascript(
        "node",
        "node --test --test-name-pattern='adds up' cart.test.js",
        f'const {{ describe, it }} = require("node:test");\n{REQUIRES}',
        "module.exports = { total };",
        optional=("it(", "it.todo("),
    ),
    "jest": javascript(
        "jest",
        "jest --colors -t 'adds up'",
        REQUIRES,
        "module.exports = { total };",
        must_fail=("it(", "it.failing("),
    ),
    "vitest": javascript(
        "vitest",
        "vitest --globals -t 'adds up'",
        'import assert from "node:assert";\nimport { total } from "./cart.js";',
        "export { total };",
        must_fail=("it(", "it.fails("),
    ),
    "go": Sample(
        "go",
        "go test -vet=off -run TestTotal ./...",
        "cart/cart.go",
        "cart/cart_test.go",
        {
            "go.mod": "module example.com/shop\n\ngo 1.21\n",
            "cart/cart.go": "package cart\n\nfunc Total(a, b int) int {\n\treturn a - b\n}\n",
            "cart/cart_test.go": """
                package cart

                import "testing"

                func TestTotal(t *testing.T) {
                    t.Run("small", func(t *testing.T) {
                        if Total(1, 2) != 3 { t.Fatal("wrong sum") }
                    })
                }
                """,
        },
        'if Total(1, 2) != 3 { t.Fatal("wrong sum") }',
        ("if Total", "t.Skip()\n\tif Total"),
        "TestTotal",
    ),
    "cargo": Sample(
        "cargo",
        "cargo test -q --lib --offline test_total --color always -- --nocapture --color always",
        "src/lib.rs",
        "src/lib.rs",
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                pub fn total(a: i32, b: i32) -> i32 {
                    a - b
                }

                #[cfg(test)]
                mod tests {
                    use super::*;

                    #[test]
                    fn test_total() {
                        println!("adding");
                        assert_eq!(total(1, 2), 3, "wrong sum");
                    }
                }
                """,
        },
        'assert_eq!(total(1, 2), 3, "wrong sum");',
        ("#[test]", "#[test]\n    #[ignore]"),
    ),
}


@pytest.fixture(params=SAMPLES)
def sample(request, monkeypatch):
    use_runners(monkeypatch)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    require(SAMPLES[request.param].program)
    return SAMPLES[request.param]


@pytest.fixture
def project(sample, tmp_path):
    project = ProvedProject.init(tmp_path / "my shop")
    project.commit(sample.files)
    return project


def test_no_look_alike_closes_the_finding_and_the_fix_does(sample, project):
    first = project.attach(sample.command, anchored=sample.code, expect="wrong sum")
    assert first.verdict == "holds", first
    assert sample.name in first.why
    assert "wrong sum" in first.output

    def after(path, old, new):
        project.replace(path, old, new)
        result = project.result()
        project.write({path: sample.files[path]})
        return result

    assert after(sample.test, *sample.skip) == "unknown: skipped"
    assert after(sample.test, sample.name, "Test_other") in ("unknown: nothing-ran", "unknown: skipped")
    assert after(sample.test, sample.check, "()" if ".py" in sample.test else "") == "unknown: blind"
    assert after(sample.code, "a - b", "a - (") == "unknown: broken"
    if sample.optional:
        assert after(sample.test, *sample.optional) == "unknown: skipped"
    if sample.must_fail:
        assert after(sample.test, *sample.must_fail) == "holds: fails"

    project.replace(sample.code, "a - b", "a + b")
    assert project.result() == "gone: passes"


@pytest.mark.parametrize("sample", ["pytest", "unittest", "node", "jest", "go", "cargo"], indirect=True)
def test_a_test_that_arrives_with_its_fix_is_checked_backwards(sample, project):
    text = (project.path / sample.test).read_text()
    project.commit({sample.test: text.partition("#[cfg(test)]")[0] if sample.test == sample.code else None})
    project.record(sample.command, anchored=sample.code)
    assert "not written yet" in project.outcome().why
    project.write({sample.test: text})
    project.replace(sample.code, "a - b", "a + b")

    outcome = project.outcome()

    assert outcome.verdict == "gone", outcome
    assert outcome.failed
    assert "wrong sum" in outcome.output
