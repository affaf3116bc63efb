"""Compares two remarks in one file by their words and by the code that they point at."""

from msgspec import Struct

from findings.intake.duplicates.gist import Gist, code_words, name_key
from findings.intake.duplicates.likeness import PERHAPS_FROM, Likeness, differ_in_a_detail, likeness
from findings.intake.duplicates.subject import same_code, share_lines
from findings.model.anchor import Anchor
from findings.text.words import compounds

MOST_LINES = 30
"""Only so many of the flagged lines are read."""
_FEW_LINES = 5
_CLOSE_LINES = 10
_TWINS_SHARE = 0.5
"""Two pieces of code are twins if they have this share of their names in common."""


class Remark(Struct, frozen=True):
    gist: Gist
    anchor: Anchor
    code: str
    """The start of the flagged lines."""

    @property
    def size(self) -> int:
        return self.anchor.end_line - self.anchor.start_line + 1

    @property
    def code_names(self) -> set[str]:
        return set(map(name_key, compounds(self.code)))

    @property
    def symbol_names(self) -> set[str]:
        """The name of the function or class that holds it, without those around that."""
        return set(map(name_key, compounds(self.anchor.symbol or "")[-1:]))


def compare(known: Remark, report: Remark) -> tuple[Likeness, float]:
    """The outcome and its score. The words must be alike; the code can only make the outcome weaker."""
    narrower, wider = sorted((known, report), key=lambda each: each.size)
    # A longer range has so many words that it would explain away whatever two remarks have in common.
    code = code_words(narrower.code) if narrower.size <= _FEW_LINES else frozenset()
    outcome, points = likeness(known.gist, report.gist, code)
    if outcome is Likeness.DIFFERENT:
        return outcome, points
    if share_lines(known.anchor, report.anchor) and (
        wider.size > 1 or same_code(known.anchor, report.anchor)
    ):
        # A remark on a whole class can sound like one on any of its lines, unless both name the same code.
        is_much_wider = wider.size > 2 * narrower.size + 15
        allowed = Likeness.PERHAPS if is_much_wider and not _shared_names(known, report) else Likeness.SAME
    elif points < PERHAPS_FROM:
        allowed = Likeness.DIFFERENT
    else:
        allowed = _allowed_apart(known, report)
    return min(outcome, allowed), points


def _allowed_apart(known: Remark, report: Remark) -> Likeness:
    """For remarks on different code. Their words may be alike because one mistake was made twice."""
    is_copy = known.gist.words.keys() == report.gist.words.keys() or differ_in_a_detail(
        known.gist, report.gist
    )
    is_close = _is_close(known.anchor, report.anchor)
    shared = _shared_names(known, report)
    if not shared or _are_twins(known, report, shared):
        return Likeness.PERHAPS if is_close and not is_copy else Likeness.DIFFERENT
    if _names_own_symbol(known, report) and _names_own_symbol(report, known):
        return Likeness.DIFFERENT
    if is_copy:
        return Likeness.PERHAPS if known.gist.names == report.gist.names else Likeness.DIFFERENT
    own = [_own_code(known, report), _own_code(report, known)]
    if is_close:
        return Likeness.PERHAPS if all(own) else Likeness.SAME
    if shared & (known.symbol_names | report.symbol_names):
        return Likeness.SAME
    is_about_one_place = shared & (known.code_names | report.code_names) and not any(own)
    return Likeness.SAME if is_about_one_place else Likeness.PERHAPS


def _shared_names(one: Remark, other: Remark) -> set[str]:
    """The identifiers that both mention. One of them may write the name like a plain word."""
    names = set(one.gist.names & other.gist.names)
    return names | (one.gist.names & other.gist.plain_words) | (other.gist.names & one.gist.plain_words)


def _are_twins(one: Remark, other: Remark, shared: set[str]) -> bool:
    """Whether the code looks alike, or both places have all that both remarks mention."""
    ours, theirs = one.code_names, other.code_names
    if len(ours & theirs) >= _TWINS_SHARE * len(ours | theirs):
        return True
    mentioned = (shared & (ours | theirs)) - one.symbol_names - other.symbol_names
    return bool(mentioned) and mentioned <= ours & theirs


def _names_own_symbol(remark: Remark, other: Remark) -> bool:
    own = remark.symbol_names - other.symbol_names
    return bool(own & remark.gist.names - other.gist.names)


def _own_code(remark: Remark, other: Remark) -> bool:
    """Whether the remark names flagged code that the other neither mentions nor flags."""
    named = remark.code_names & remark.gist.names
    return bool(named - other.gist.names - other.gist.plain_words - other.code_names)


def _is_close(one: Anchor, other: Anchor) -> bool:
    """In one function, or a few lines apart and not in two functions."""
    if one.symbol and one.symbol == other.symbol:
        return True
    outer, inner = sorted((one.symbol or "", other.symbol or ""), key=len)
    gap = max(one.start_line, other.start_line) - min(one.end_line, other.end_line)
    return gap <= _CLOSE_LINES and (not outer or inner.startswith(f"{outer}."))
