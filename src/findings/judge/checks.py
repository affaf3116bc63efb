"""Checks the quotes of a verdict against the code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from findings.anchors.dependencies.display import PartSource
from findings.judge.code import Range, Revision, changed_code
from findings.judge.questions import Question, Quote, VerdictAnswer

_SHORTEST_EVIDENCE = 4
"""A quote with fewer characters, such as a bracket, can be found in any change."""


def invented_quote(
    answer: VerdictAnswer,
    question: Question,
    removed: Sequence[PartSource],
    read_file: Callable[[str], str | None],
) -> Quote | None:
    """The first quote that is neither in the version asked about nor in `removed`."""
    for quote in (each for each in answer.quotes if each.code.strip()):
        path = _path_of(quote)
        texts = [each.text for each in question.code if each.path == path]
        texts += [each.text for each in removed if each.path == path]
        if not any(_occurrences(quote, text) for text in (*texts, read_file(path) or "")):
            return quote
    return None


def quoted_changes(answer: VerdictAnswer, revisions: Iterable[Revision]) -> set[str]:
    """The files in which a quote has code from a line that was added, changed or removed."""
    paths = set()
    for revision in revisions:
        for part, changed in changed_code(revision):
            for quote in answer.quotes:
                if _path_of(quote) != part.path or len(_squeezed(quote.code)) < _SHORTEST_EVIDENCE:
                    continue
                for start, end in _occurrences(quote, part.text):
                    if any(first < end and start < last for first, last in changed):
                        paths.add(part.path)
    return paths


def _path_of(quote: Quote) -> str:
    return str(PurePosixPath(quote.path.strip()))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _occurrences(quote: Quote, text: str) -> list[Range]:
    """Where the quote stands in the text, ignoring white space and the marks of a diff."""
    offsets = [at for at, character in enumerate(text) if not character.isspace()]
    unmarked = "\n".join(line[1:] if line[:1] in "+-" else line for line in quote.code.split("\n"))
    for wanted in filter(None, map(_squeezed, (quote.code, unmarked))):
        starts = list(_starts(wanted, _squeezed(text)))
        if starts:
            return [(offsets[start], offsets[start + len(wanted) - 1] + 1) for start in starts]
    return []


def _starts(wanted: str, text: str) -> Iterator[int]:
    start = text.find(wanted)
    while start >= 0:
        yield start
        start = text.find(wanted, start + len(wanted))
