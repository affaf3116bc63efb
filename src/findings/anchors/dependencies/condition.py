"""The code that a finding's condition names."""

import re

_WORD = re.compile(r"[A-Za-z_]\w*")
_QUOTED = re.compile(r"`([^`]*)`")
_PATH = re.compile(r"[\w./-]*\w\.[A-Za-z]\w*")
_DOTTED = re.compile(r"([A-Za-z_]\w*)(?:\.|::|#|->)(?=([A-Za-z_]\w*))")
_SPELT_AS_CODE = re.compile(r"\b(?:\w*_\w*|\w*[a-z][A-Z]\w*|[A-Za-z_]\w*(?=\())")
_ABOUT_TYPES = re.compile(r"annotat|type[ -]?hint|\b(?:un|mis)?typed\b|return type|signature", re.IGNORECASE)
_ABOUT_NAMES = re.compile(
    r"\b(?:naming|(?:mis|re)?named|rename|shadow|typo|misspel|(?:variable|parameter|argument) name)",
    re.IGNORECASE,
)
_MAX_CHARACTERS = 2_000


class Condition:
    def __init__(self, text: str) -> None:
        text = text[:_MAX_CHARACTERS]
        quoted = {word for span in _QUOTED.findall(text) for word in _WORD.findall(span)}
        self.code_words = frozenset(quoted.union(_SPELT_AS_CODE.findall(text)))
        """Words that are written as code: in backticks, with an underscore or a hump, or as a call."""
        self.words = self.code_words.union(word for word in _WORD.findall(text) if len(word) > 1)
        self.members = frozenset(_DOTTED.findall(text))
        """Pairs such as `Cart.save`."""
        self.paths = frozenset(_PATH.findall(text))
        self.is_about_types = _ABOUT_TYPES.search(text) is not None
        self.is_about_names = _ABOUT_NAMES.search(text) is not None

    def names_file(self, path: str) -> bool:
        return any(path == each or path.endswith(f"/{each}") for each in self.paths)

    def names_annotation(self, annotation: str) -> bool:
        return self.is_about_types or not self.words.isdisjoint(_WORD.findall(annotation))


NO_CONDITION = Condition("")
