"""What an anchor's bodies tell about the code as it was."""

from functools import cached_property
from itertools import pairwise

from findings.anchors.code.lookalikes import Phrases, phrases_of
from findings.anchors.stored.bodies import Code, Context
from findings.anchors.stored.outline import Outline, OutlineEntry, name_hash, words_of
from findings.model.anchor import Anchor, Excerpt
from findings.syntax.clauses import Passage, Span
from findings.syntax.lexicon import TEXT
from findings.syntax.source import lexicon_of
from findings.syntax.tokens import Lexed, Tokens, lex

_NO_CONTEXT = Context(outline="", inventory="")


class OldCode:
    """Any body may have been redacted: then `code` or `outline` is None, and the hashes must do."""

    def __init__(
        self,
        anchor: Anchor,
        commit: str | None,
        code: Code | None,
        context: Context | None,
        outline: Outline | None,
    ) -> None:
        self.anchor = anchor
        self.commit = commit
        self.has_code = code is not None
        self.code = code or Code(text="")
        self.context = context or _NO_CONTEXT
        self.outline = outline
        self.lexicon = TEXT if self.code.plain else lexicon_of(anchor.path)

    def fresh(self) -> "OldCode":
        """A copy that takes its tokens with it when it is dropped."""
        code = self.code if self.has_code else None
        return OldCode(self.anchor, self.commit, code, self.context, self.outline)

    @cached_property
    def _lexed(self) -> Lexed:
        return lex(self.code.text, self.lexicon)

    @cached_property
    def tokens(self) -> Tokens:
        return self._lexed.with_comments(self.code.text) if self.code.comments else self._lexed.code

    @cached_property
    def passage(self) -> Passage:
        return Passage(self.code.text, self.tokens, self.lexicon)

    @cached_property
    def setting(self) -> tuple[Passage, Span]:
        """The code with its neighbours, and the flagged span in that."""
        code = self.code
        text = code.before + code.text + code.after
        cuts = (0, len(code.before), len(code.before) + len(code.text), len(text))
        # Read apart: the neighbours were cut at a line, perhaps inside a string or a comment.
        lexed = [lex(text, self.lexicon, start, end) for start, end in pairwise(cuts)]
        before, own, after = [part.with_comments(text) if code.comments else part.code for part in lexed]
        tokens = Tokens(
            before.words + own.words + after.words,
            before.starts + own.starts + after.starts,
            before.ends + own.ends + after.ends,
        )
        return Passage(text, tokens, self.lexicon), (len(before) + self.span[0], len(before) + self.span[1])

    @cached_property
    def span(self) -> tuple[int, int]:
        """The flagged ones among `tokens`."""
        if self.code.at:
            return self.tokens.span(*self.code.at)
        first, last = self.anchor.span
        return max(min(first, len(self.tokens)), 0), max(min(last, len(self.tokens)), 0)

    @property
    def flagged(self) -> list[str]:
        return self.tokens.words[slice(*self.span)]

    @cached_property
    def is_whole(self) -> bool:
        """Whether the finding is about all of its symbol or statement."""
        return self.code.whole if self.code.partial else self.span == self.tokens.trimmed(0, len(self.tokens))

    @property
    def comments(self) -> list[str]:
        return [self.code.text[start:end] for start, end in self._lexed.comments]

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_of(self.code.text, [] if self.code.comments else self._lexed.comments)

    @cached_property
    def vocabulary(self) -> frozenset[bytes]:
        return frozenset(words_of(" ".join(self.tokens.words)))

    @cached_property
    def _naming(self) -> tuple[str, str, int | None]:
        """Where the name splits is not stored: a test's title may hold dots."""
        name = self.anchor.symbol or ""
        splits = [(name[:dot], name[dot + 1 :]) for dot in range(len(name)) if name[dot] == "."]
        splits = [*reversed(splits), ("", name)]
        for owner, own in splits if self.outline else ():
            positions = self.outline and self.outline.by_name.get((name_hash(owner), name_hash(own)))
            if positions:
                nth = self.context.copy[0] if self.code.kind else 0
                return owner, own, positions[nth if 0 <= nth < len(positions) else 0]
        return *splits[0], None

    @property
    def owner(self) -> str:
        return self._naming[0]

    @property
    def own_name(self) -> str:
        return self._naming[1]

    @property
    def position(self) -> int | None:
        """Of the anchor's symbol in the outline."""
        return self._naming[2]

    @property
    def entry(self) -> OutlineEntry | None:
        return self.outline.entries[self.position] if self.outline and self.position is not None else None

    def excerpt(self) -> Excerpt | None:
        anchor, code = self.anchor, self.code
        if not code.text:
            return None
        text, first_line = code.text, 1
        if not code.file:
            first, last = self.span
            whole = first >= last or (self.is_whole and code.kind)
            above = 0 if whole else text.count("\n", 0, self.tokens.starts[first])
            first_line = anchor.start_line + self.context.margin[0] - above - code.before.count("\n")
            text = code.before + (text.lstrip(" \t") if code.before else text) + code.after
        return Excerpt(
            anchor.path, text.removesuffix("\n"), max(first_line, 1), anchor.start_line, anchor.end_line
        )
