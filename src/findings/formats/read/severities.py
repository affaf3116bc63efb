"""The words and scores in which tools give a severity."""

import unicodedata

from findings.model.vocabulary import Severity

_WORDS = {
    Severity.CRITICAL: ("critical", "blocker"),
    Severity.HIGH: ("high", "error", "fatal", "fatal error", "important"),
    Severity.MEDIUM: ("medium", "warning", "warn", "moderate", "major"),
    Severity.LOW: ("low", "note", "notice", "minor", "style", "convention", "refactor"),
    Severity.INFO: ("none", "informational", "information", "negligible", "hint", "remark", "ignore"),
}
_BY_WORD = {word: severity for severity, words in _WORDS.items() for word in words}
# The bands of CVSS 3.
_SCORES = ((9.0, Severity.CRITICAL), (7.0, Severity.HIGH), (4.0, Severity.MEDIUM), (0.1, Severity.LOW))


def severity_of(word: str, *, info: Severity = Severity.LOW) -> Severity | None:
    """None for a word that we do not know. `info` is low where it is the last of error, warning and info."""
    word = unicodedata.normalize("NFKC", word).removesuffix(".")
    return info if word == "info" else _BY_WORD.get(word)


def severity_of_score(score: float) -> Severity | None:
    return next((severity for least, severity in _SCORES if score >= least), None)
