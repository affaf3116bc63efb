"""The part of the new code in which an ingredient may live on: its reach, less what the rule has judged."""

import re
from collections.abc import Sequence
from functools import cached_property

from findings.proofs.code_text import Range, Token, words
from findings.proofs.rule.diff import count_words
from findings.proofs.rule.missing_match import MissingMatch
from findings.proofs.rule.reach import ReachedCode
from findings.rules.matching import squeezed

_LONGEST_STAND_IN = 1_000
_DOES_NOTHING = frozenset({"pass", "del", "void", "as", "_", "None", "null", "nil", "undefined"})

Place = tuple[str, Range]


class Remains:
    def __init__(self, missing: MissingMatch, comments: bool, exempt: Sequence[Place] = ()) -> None:
        """`comments` says whether they count as code, as they do for a rule that is about one."""
        self._missing = missing
        self._diff = missing.diff
        self._comments = comments
        self._exempt = exempt
        self._judged: dict[Place, list[Range]] = {}

    def is_judged(self, piece: ReachedCode, extent: Range) -> bool:
        """Whether the range overlaps an exempt place, or another match, which pairing accounts for."""
        file, key = piece.file, (piece.file.path, piece.extent)
        if key not in self._judged:
            matches = self._missing.index.on_lines(file.path, *map(file.line_of, piece.extent))
            self._judged[key] = [file.range_of_hit(match.hit) for match in matches]
            self._judged[key] += (place for path, place in self._exempt if path == file.path)
        return any(start < extent[1] and extent[0] < end for start, end in self._judged[key])

    @cached_property
    def tokens(self) -> list[tuple[ReachedCode, Token]]:
        return [
            (piece, token)
            for piece in self._missing.reach.pieces
            for token in (piece.file.tokens_in(piece.extent, True) if self._comments else piece.tokens)
            if not self.is_judged(piece, (token.start, token.end))
        ]

    @property
    def token_ranges(self) -> list[tuple[ReachedCode, Range]]:
        return [(piece, (token.start, token.end)) for piece, token in self.tokens]

    @cached_property
    def nodes(self) -> list[tuple[ReachedCode, Range]]:
        """The ranges of the expressions, statements and blocks."""
        return [
            (piece, (start, end))
            for piece in self._missing.reach.pieces
            for start, end in piece.file.nodes_in(piece.extent)
            if end - start <= _LONGEST_STAND_IN and not self.is_judged(piece, (start, end))
        ]

    @property
    def flagged_text(self) -> str:
        """The flagged lines as they are now."""
        return self._diff.file.text[slice(*self._diff.flagged_now or (0, 0))]

    @property
    def written_lines(self) -> list[str]:
        text = self._diff.file.text
        return [line.strip() for start, end in self._diff.written for line in text[start:end].split("\n")]

    @property
    def has_gained_only_filler(self) -> bool:
        """Whether all that the symbol has gained is code that does nothing, such as `void error`."""
        diff = self._diff
        bound = {*words(diff.held_lines), *re.findall(r"\bas (\w+)", self.flagged_text)}
        return bool(diff.new_words & _DOES_NOTHING) and diff.new_words <= _DOES_NOTHING | bound

    def definitions_of(self, name: str) -> list[ReachedCode]:
        """Without imports, which only lead to a definition."""
        return [
            piece for piece in self._missing.reach.pieces if piece.name == name and piece.imported is None
        ]

    def is_variable(self, name: str) -> bool:
        """Whether the finding's function declares the name."""
        diff = self._diff
        module = diff.files.module(diff.file)
        function = diff.file.symbol_around(*diff.flagged_now) if diff.flagged_now else None
        return bool(module and function and {name, f"${name}"} & module.scope(function).declared)

    def follows(self, piece: ReachedCode, token: Token, signs: tuple[str, ...]) -> bool:
        return piece.file.text[max(token.start - 40, 0) : token.start].rstrip().endswith(signs)

    def renamed(self, name: str) -> ReachedCode | None:
        """Where the variable or the function is defined just as it was, but under a new name."""
        diff = self._diff
        if name in count_words(diff.after):
            return None
        beside = squeezed(diff.before).replace(squeezed(diff.held_lines), "\n")
        for piece in self._missing.reach.pieces:
            if piece.steps == 1 and piece.imported is None and piece.name in diff.new_words:
                lines = piece.file.text[slice(*piece.file.lines_around(piece.extent))]
                former = re.sub(rf"(?<!\w){re.escape(piece.name)}(?!\w)", name, lines)
                is_inside = (
                    piece.file.path == diff.path and diff.extent[0] <= piece.extent[0] < diff.extent[1]
                )
                if squeezed(former) in beside if is_inside else diff.had(piece.file.path, former):
                    return piece
        return None
