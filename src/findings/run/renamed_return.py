"""Notices that a resolved finding's flagged code is back, although its variables have other names now."""

from findings.model.anchor import Sighting
from findings.model.events import Observed
from findings.workspace.joining_code import CodeComparer
from findings.workspace.snapshot import Snapshot


def renamed_return(snapshot: Snapshot, closure: Observed, here: Sighting) -> Sighting | None:
    """`here` is where the fixed code, or what remained of its symbol, has been followed to."""
    held, fixed, now = closure.held, closure.seen, here.anchor or here.remains
    if held is None or fixed is None or now is None or now.flagged == fixed.flagged:
        return None
    code = CodeComparer(snapshot.store.bodies, snapshot.checkout.objects)
    # If the fix left the flagged code alone, or only renamed something in it, that code says nothing.
    if closure.anchor and code.is_same(held, closure.anchor):
        return None
    anchor = here.anchor or snapshot.locator.find_edited(held)
    if not code.is_same(held, anchor):
        return None
    return Sighting(anchor=anchor, how="the flagged code is back, with other names for its variables")
