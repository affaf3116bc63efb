"""Tells the changes that could affect flagged code from those that are only nearby."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from findings.anchors.dependencies.stored import Dependencies, Digests, Part, Role

_INSIDE = {
    Role.FLAGGED: "the flagged code in {} has changed",
    Role.FEEDS: "code that feeds it in {} has changed",
    Role.GUARDS: "code that guards it in {} has changed",
    Role.USES: "code that uses its result in {} has changed",
    Role.NAMED: "code that its condition names in {} has changed",
}
_OUTSIDE = {
    Role.FEEDS: "{}, which feeds it, has changed",
    Role.GUARDS: "{}, which guards it, has changed",
    Role.USES: "{}, which uses its result, has changed",
    Role.CALLEE: "{}, which it calls, has changed",
    Role.NAMED: "{}, which its condition names, has changed",
    Role.CALLER: "{}, which calls it, has changed",
    Role.WATCHED: "{}, which is watched, has changed",
}


class PartChange(Struct, frozen=True, kw_only=True):
    role: Role
    """Of the code that changed. Within the flagged symbol, that of the statements that changed."""
    before: Part | None
    after: Part | None
    counts: bool
    """It could affect the flagged code. Otherwise it is only nearby."""
    certain: bool = True
    """False when the earlier version of the part is not known, although its file has changed."""

    @property
    def part(self) -> Part:
        part = self.after or self.before
        assert part is not None
        return part

    def describe(self) -> str:
        """A clause that names the symbol or the file."""
        part = self.part
        place = f"`{part.name}` ({part.path})" if part.name else part.path
        if not self.certain:
            return f"{place}, which it depends on, may have changed"
        if part.role is Role.FLAGGED and self.after is None:
            return f"the flagged code in {place} cannot be found"
        if not self.counts and self.role is not Role.CALLER:
            return f"{place} has changed in a way that does not seem to affect the flagged code"
        if part.role is Role.FLAGGED:
            return _INSIDE[self.role].format(place)
        return _OUTSIDE[self.role].format(place)


def compare(
    earlier: Dependencies, now: Dependencies, exists: Callable[[Part], bool], strict: bool
) -> list[PartChange]:
    """`exists` tells whether an earlier part's symbol is still defined. Changes that count come first."""
    pairs = list(_paired(earlier.parts[1:], now.parts[1:]))
    renamed = [old for old, new in pairs if old and new and _own_name(old) != _own_name(new)]
    # A call that goes to another function with the same body is not a rename.
    may_be_renamed = not any(old.role is Role.CALLEE and exists(old) for old in renamed)
    changes = [_own_change(earlier.parts[0], now.parts[0], may_be_renamed, strict)]
    same_condition = earlier.condition == now.condition
    changes += [_change(old, new, same_condition, strict) for old, new in pairs]
    return sorted(filter(None, changes), key=lambda change: not change.counts)


def compare_files(earlier: Dependencies, now: Dependencies) -> list[PartChange]:
    """For parts that are whole files, in which any change counts."""
    before, after = ({part.path: part for part in each.parts} for each in (earlier, now))
    pairs = ((before.get(path), after.get(path)) for path in sorted(before.keys() | after.keys()))
    return [change for old, new in pairs if (change := _change(old, new, True, strict=True))]


def _own_change(old: Part, new: Part, may_be_renamed: bool, strict: bool) -> PartChange | None:
    before, after = old.digests, new.digests
    if before is None or after is None:
        return PartChange(role=Role.FLAGGED, before=old, after=new, counts=True, certain=False)
    if _is_same(before, after, strict):
        return None
    differing = (role for role in _INSIDE if before.roles.get(role) != after.roles.get(role))
    counts = strict or not _is_equivalent(before, after, may_be_renamed)
    return PartChange(role=next(differing, Role.FLAGGED), before=old, after=new, counts=counts)


def _change(old: Part | None, new: Part | None, same_condition: bool, strict: bool) -> PartChange | None:
    part = new or old
    assert part is not None
    counts = part.role is not Role.CALLER
    if old is None or new is None:
        # Which methods are guessed, and which symbols are named, can change while the code does not.
        if part.guessed or (part.role is Role.NAMED and not same_condition):
            return None
        return PartChange(role=part.role, before=old, after=new, counts=counts)
    if old.digests is None or new.digests is None:
        return PartChange(role=part.role, before=old, after=new, counts=counts, certain=False)
    if _is_same(old.digests, new.digests, strict):
        return None
    counts = counts and (strict or not _is_equivalent(old.digests, new.digests, True))
    if not counts and part.role in (Role.FEEDS, Role.GUARDS, Role.USES):
        return None
    return PartChange(role=part.role, before=old, after=new, counts=counts)


def _is_same(before: Digests, after: Digests, strict: bool) -> bool:
    return before.text == after.text if strict else before.tokens == after.tokens


def _is_equivalent(before: Digests, after: Digests, may_be_renamed: bool) -> bool:
    shared = set(before.parameters) & set(after.parameters)
    orders = [[name for name in each.parameters if name in shared] for each in (before, after)]
    if orders[0] != orders[1]:
        return False
    if before.relevant == after.relevant:
        return True
    return may_be_renamed and bool(before.renamed) and before.renamed == after.renamed


def _own_name(part: Part) -> str:
    return part.name.rpartition(".")[2]


def _paired(before: Sequence[Part], after: Sequence[Part]) -> Iterator[tuple[Part | None, Part | None]]:
    """Each earlier part with what it became: by name and content, by name alone, then by content alone."""
    keys: tuple[Callable[[Part], object], ...] = (
        lambda part: (part.name, part.digests and part.digests.relevant),
        lambda part: (part.name, part.path),
        lambda part: part.name,
        lambda part: part.digests and (part.digests.renamed or part.digests.relevant),
    )
    old, new = list(before), list(after)
    for key in keys:
        for part in list(old):
            wanted = part.role is Role.CALLER, key(part)
            match = next((each for each in new if (each.role is Role.CALLER, key(each)) == wanted), None)
            if match:
                old.remove(part)
                new.remove(match)
                yield part, match
    yield from ((part, None) for part in old)
    yield from ((None, part) for part in new)
