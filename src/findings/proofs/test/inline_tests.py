"""Tests that share a file with the code under test, such as Rust's test modules and Python's doctests."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from findings.model.ids import digest
from findings.proofs.test.test_paths import belongs_to_tests, is_program
from findings.syntax.source import Source

Range = tuple[int, int]

DOC_EXAMPLE = re.compile(r">>>.*(?:\n[ \t]*(?!\"{3}|'{3})\S.*)*|```[\s\S]*?```")
_DOC_TEST_START = {"py": ">>>", "rs": "```"}
_TEST_SYMBOL = re.compile(
    r"(?:#\[.*\]\s*)*#\[(?:cfg\(test\)|(?:\w+::)?test)\]"
    r"|(?:@.*\n)*class \w+\(.*TestCase\)"
    r"|(?=[\s\S]*\bassert)(?:@.*\n)*(?:(?:async )?def test_|class Test[A-Z])"
    r"|(?:describe|it|test)(?:\.\w+)*\("
)
# A `__main__` block that reads arguments or input is the program itself, whatever it asserts.
_SELF_CHECK = re.compile(
    r"(?:console\.)?assert\b|if __name__(?=[\s\S]*\bassert\b)(?![\s\S]*(?:argv|argparse|stdin|input\())"
)


def inline_tests(source: Source, known: Collection[str] = ()) -> dict[tuple[str, int], Range]:
    """The top-level parts of a file that are tests, by name and by number among the parts of that name.

    `known` names the top-level symbols in which a runner has reported a test.
    """
    parts = {}
    seen: Counter[str] = Counter()
    for name, place in _named_tests(source, known):
        parts[name, seen[name]] = place
        seen[name] += 1
    return parts


def _named_tests(source: Source, known: Collection[str]) -> Iterator[tuple[str, Range]]:
    # A finding can be about a file of tests. Then only the tests that are its proof count as test code.
    by_shape = is_program(source.path) and not belongs_to_tests(source.path)
    for symbol in source.symbols:
        if symbol.parent is not None:
            continue
        if symbol.name in known or (by_shape and _TEST_SYMBOL.match(source.text, symbol.start, symbol.end)):
            yield symbol.name, (symbol.start, symbol.end)
    for start, end in source.structure.statements if by_shape else ():
        if _SELF_CHECK.match(source.text, start, end) and not source.symbol_around(start, end):
            yield "", (start, end)


def doc_tests(source: Source) -> list[Range]:
    """The examples in comments that Python or Rust can run as tests."""
    opening = _DOC_TEST_START.get(source.path.rpartition(".")[2])
    if opening is None or opening not in source.text:
        return []
    comments = source.lexed(0, len(source.text)).comments
    return [
        example.span()
        for example in DOC_EXAMPLE.finditer(source.text)
        if example[0].startswith(opening) and any(start <= example.start() < end for start, end in comments)
    ]


def without_tests(source: Source, known: Collection[str] = ()) -> str:
    places = [*inline_tests(source, known).values(), *doc_tests(source)]
    return _edited(source.text, dict.fromkeys(places, "")).rstrip() if places else source.text


def code_digest(source: Source | None) -> str:
    """A digest of a file's tokens, without its comments and without the tests in it."""
    if source is None:
        return ""
    code = Source(source.path, without_tests(source).rstrip() + "\n")
    return digest(*code.tokens(0, len(code.text)).words)


def with_tests_from(code: Source, other: Source, known: Collection[str]) -> str:
    """The text of `code`, with its tests replaced by those in another version of the same file."""
    theirs = {key: other.text[start:end] for key, (start, end) in inline_tests(other, known).items()}
    edits = {place: theirs.pop(key, "") for key, place in inline_tests(code, known).items()}
    own_examples = doc_tests(code)
    their_examples = [other.text[start:end] for start, end in doc_tests(other)]
    if len(own_examples) == len(their_examples):
        edits.update(zip(own_examples, their_examples, strict=True))
    else:
        edits.update({(a, b): "" for a, b in own_examples if code.text[a:b] not in their_examples})
    return "\n\n".join((_edited(code.text, edits), *theirs.values())) + "\n"


def _edited(text: str, edits: dict[Range, str]) -> str:
    """The text with each range replaced. A range that starts inside an earlier one is ignored."""
    pieces, position = [], 0
    for (start, end), replacement in sorted(edits.items()):
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position:]
