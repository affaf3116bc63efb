import pytest

from findings.syntax.limits import limit_passed
from findings.syntax.source import Source

PAST_A_LIMIT = {
    "indented.py": "".join(f"{' ' * n}if a:\n" for n in range(600)),
    "tabs.py": "".join("\t" * n + "if a:\n" for n in range(600)),
    "indented.yml": "".join(f"{' ' * n}a:\n" for n in range(300)),
    "lists.yml": "- " * 300 + "a\n",
    "brackets.json": "[" * 5000 + "]" * 5000,
    "minified.js": "a=1;" * 20_000,
    "huge.c": "int a;\n" * 300_000,
}


@pytest.mark.parametrize("path", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_not_parsed(path):
    source = Source(path, PAST_A_LIMIT[path])
    assert limit_passed(source.text)
    assert source.symbols == []
    assert not source.is_readable(0, 1)


def test_deep_but_real_code_is_parsed():
    text = (
        "".join(f"{'    ' * n}def f{n}():\n" for n in range(60))
        + "    " * 60
        + "return "
        + "(" * 90
        + ")" * 90
    )
    assert len(Source("a.py", text).symbols) == 60
