"""An anchor's code as it was when the anchor was made, read from the anchor's stored bodies."""

from functools import cached_property
from itertools import pairwise
from zlib import crc32

from findings.anchors.code.lookalikes import Phrases, phrases_of
from findings.anchors.stored.bodies import Code, Context
from findings.anchors.stored.outline import Outline, OutlineEntry, name_hash, squeeze, words_of
from findings.model.anchor import Anchor, Excerpt
from findings.syntax.clauses import Passage, Span
from findings.syntax.lexicon import TEXT
from findings.syntax.punctuation import INDENT
from findings.syntax.source import lexicon_of
from findings.syntax.tokens import Lexed, Tokens, lex

_NO_CONTEXT = Context(outline="", file_index="")


class StoredText:
    """A stored body of code with its tokens. The anchors in one symbol share it."""

    def __init__(self, code: Code | None, path: str) -> None:
        self.exists = code is not None
        self.code = code or Code(text="")
        self.lexicon = TEXT if self.code.plain else lexicon_of(path)

    @cached_property
    def lexed(self) -> Lexed:
        return lex(self.code.text, self.lexicon)

    @cached_property
    def passage(self) -> Passage:
        text = self.code.text
        tokens = self.lexed.with_comments(text) if self.code.comments else self.lexed.code
        return Passage(text, tokens, self.lexicon)

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_of(self.code.text, [] if self.code.comments else self.lexed.comments)

    @cached_property
    def vocabulary(self) -> frozenset[bytes]:
        return frozenset(words_of(" ".join(self.passage.words)))

    @cached_property
    def comments(self) -> list[str]:
        return [self.code.text[start:end] for start, end in self.lexed.comments]


class OldCode:
    """An anchor with its bodies.

    Any body may have been redacted. Then `has_code` is False or `outline` is None, and the search
    has only the anchor's hashes to go by.
    """

    def __init__(
        self,
        anchor: Anchor,
        commit: str | None,
        stored: StoredText,
        context: Context | None,
        outline: Outline | None,
    ) -> None:
        self.anchor = anchor
        self.commit = commit
        """The commit at which the anchor was last seen, if that is known."""
        self.stored = stored
        self.has_code = stored.exists
        self.code = stored.code
        self.context = context or _NO_CONTEXT
        self.outline = outline

    def sharing(self, stored: StoredText) -> "OldCode":
        """A copy that uses another object for the same stored text."""
        return OldCode(self.anchor, self.commit, stored, self.context, self.outline)

    @property
    def passage(self) -> Passage:
        return self.stored.passage

    @property
    def tokens(self) -> Tokens:
        return self.stored.passage.tokens

    @cached_property
    def with_neighbours(self) -> tuple[Passage, Span]:
        """The code with the stored lines around it, and the flagged span within that."""
        code, lexicon = self.code, self.stored.lexicon
        if not code.before and not code.after:
            return self.passage, self.span
        text = code.before + code.text + code.after
        cuts = (0, len(code.before), len(code.before) + len(code.text), len(text))
        # Each part is read separately, because a neighbour may begin or end inside a string or comment.
        lexed = [lex(text, lexicon, start, end) for start, end in pairwise(cuts)]
        before, own, after = [part.with_comments(text) if code.comments else part.code for part in lexed]
        if lexicon.indented and before.words[-1:] == [":"]:
            # The code is the first statement of a block, and the lexer marks that only within one part.
            end = before.ends[-1]
            before = Tokens([*before.words, INDENT], [*before.starts, end], [*before.ends, end])
        tokens = Tokens(
            before.words + own.words + after.words,
            before.starts + own.starts + after.starts,
            before.ends + own.ends + after.ends,
        )
        return Passage(text, tokens, lexicon), (len(before) + self.span[0], len(before) + self.span[1])

    @cached_property
    def span(self) -> Span:
        """The flagged range, as indexes into `tokens`."""
        if self.code.at:
            return self.tokens.span(*self.code.at)
        first, last = self.anchor.span
        return max(min(first, len(self.tokens)), 0), max(min(last, len(self.tokens)), 0)

    @cached_property
    def is_whole(self) -> bool:
        """Whether the whole symbol or statement is flagged."""
        if self.code.partial:
            return self.code.whole
        return self.span == self.tokens.trimmed(0, len(self.tokens))

    @cached_property
    def _name_parts(self) -> tuple[str, str, int | None]:
        """The symbol's owner, its own name, and its position in the outline.

        An own name may contain dots, as a test's title does, so the outline decides where to split.
        """
        name = self.anchor.symbol or ""
        splits = [(name[:dot], name[dot + 1 :]) for dot in range(len(name)) if name[dot] == "."]
        splits = [*reversed(splits), ("", name)]
        if self.outline:
            nth, count = self.context.copy if self.code.kind else (0, None)
            for owner, own_name in splits:
                if positions := self.outline.by_name.get((name_hash(owner), name_hash(own_name))):
                    if count is not None and len(positions) > count:
                        return owner, own_name, self._with_own_body(self.outline, positions)
                    return owner, own_name, positions[nth if 0 <= nth < len(positions) else 0]
        return *splits[0], None

    def _with_own_body(self, outline: Outline, positions: list[int]) -> int | None:
        """Another name has the same hash as the symbol's. Only their bodies can tell the two apart."""
        text = squeeze(self.code.text)
        entries = {position: outline.entries[position] for position in positions}
        own = [at for at, entry in entries.items() if crc32(text[-entry.size :]) & 0xFFFFFF == entry.content]
        return own[0] if len(own) == 1 else None

    @property
    def owner(self) -> str:
        """The name of the class or function around the symbol; empty at the top level."""
        return self._name_parts[0]

    @property
    def own_name(self) -> str:
        return self._name_parts[1]

    @property
    def position(self) -> int | None:
        """The index of the anchor's symbol in the outline."""
        return self._name_parts[2]

    @property
    def entry(self) -> OutlineEntry | None:
        if self.outline is None or self.position is None:
            return None
        return self.outline.entries[self.position]

    def excerpt(self) -> Excerpt | None:
        anchor, code = self.anchor, self.code
        if not code.text:
            return None
        text, first_line = code.text, 1
        if not code.file:
            first, last = self.span
            starts_with_text = first >= last or (self.is_whole and code.kind)
            lines_above = 0 if starts_with_text else text.count("\n", 0, self.tokens.starts[first])
            first_line = anchor.start_line + self.context.margin[0] - lines_above - code.before.count("\n")
            text = code.before + (text.lstrip(" \t") if code.before else text) + code.after
        return Excerpt(
            anchor.path, text.removesuffix("\n"), max(first_line, 1), anchor.start_line, anchor.end_line
        )
