"""What a manual proof keeps from one run to the next."""

from collections.abc import Iterable

from msgspec import Struct

from findings.model.bodies import Ref
from findings.model.ids import digest
from findings.model.tree import Tree


class Adoption(Struct, frozen=True):
    """Stands in for the grounds of a judgement that has none, or for which more has to be watched now."""

    grounds: Ref
    """The code when this release first saw the judgement in force. Changes count from here on."""
    original: Ref
    """The code that was judged, as far as it is known. Changes up to `grounds` are shown as nearby."""


class ManualMemo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It is stored for ever: add fields with defaults, and change none."""

    judged: Ref | None = None
    """The grounds on which the finding was last judged."""
    read: Ref | None = None
    """The grounds as they were last read in full. They stand while edits cannot have reached them."""
    adopted: dict[str, Adoption] = {}
    """By the id of the judgement's event."""
    said: str
    """A digest of the outcome. A colleague's earlier release carries the memo on to other outcomes."""
    judgements: str
    """A digest of the judgements that were known, and of the wording."""
    paths: tuple[str, ...] = ()
    """The files that the outcome rests on."""
    blobs: str = ""
    """A digest of those files."""
    versions: tuple[str, ...] = ()
    """The blob of each, or nothing for one that is missing."""


def digest_of_files(paths: Iterable[str], tree: Tree) -> str:
    return digest(*(tree.blobs.get(path) for path in paths))
