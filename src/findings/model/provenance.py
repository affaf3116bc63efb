"""What came before an observed version of the code.

A squash or a rebase leaves other clones without the observed commit. Its provenance still tells them where
that line of work left their own history, and what the file looked like before.
"""

from typing import Annotated

from msgspec import Meta, Struct

ABBREVIATION = 12
"""The digits that are kept of each object id."""
FORK_DEPTH = 5_000
"""How far back, in commits, two lines of work are searched for a commit that they share."""

_ObjectId = Annotated[str, Meta(pattern=r"^[0-9a-f]{12}$")]


class Provenance(Struct, frozen=True, omit_defaults=True):
    """The body that `Observed.provenance` refers to."""

    commits: tuple[_ObjectId, ...] = ()
    """The recent ancestors of the observed commit and a sample of older ones, newest first."""
    blobs: tuple[_ObjectId, ...] = ()
    """The versions of the finding's file that the recent commits had, newest first."""


UNKNOWN_PROVENANCE = Provenance()
