"""The files of the shared log. Each line is an id, a space, and the bytes that hash to that id."""

import codecs
import re
from collections.abc import Iterator

from findings.model.ids import content_id
from findings.store.sync.exchange import Bundle, Flaw

MARKER = "findings-log"
MARKER_TEXT = b"This is a log of code-review findings. `findings sync` writes it; don't edit it by hand.\n"

_FOLDER = "log/"
_LARGEST_FILE = 4_000_000
_ID = re.compile(rb"@?[0-9a-f]{32}").fullmatch


def is_log_file(path: str) -> bool:
    return path.startswith(_FOLDER)


def write_files(bundle: Bundle) -> Iterator[tuple[str, bytes, list[str]]]:
    """Yields the path, content and ids of each file. Two levels of folders keep git's tree objects small."""
    for items in _portions(bundle):
        content = b"".join(b"%s %s\n" % (key.encode(), raw) for key, raw in items.items())
        name = content_id(content)
        yield f"{_FOLDER}{name[0]}/{name[1]}/{name[2:]}", content, list(items)


def _portions(bundle: Bundle) -> Iterator[dict[str, bytes]]:
    portion: dict[str, bytes] = {}
    size = 0
    for items in (bundle.events, bundle.bodies):
        for key, raw in items.items():
            if size >= _LARGEST_FILE:
                yield portion
                portion, size = {}, 0
            portion[key] = raw
            size += len(raw)
    if portion:
        yield portion


def read_file(content: bytes, into: Bundle, flaws: list[Flaw]) -> list[str]:
    """Adds the file's lines to the bundle, without validating them, and returns their ids."""
    ids = []
    content = content.removeprefix(codecs.BOM_UTF8)
    for line in content.splitlines() if b"\r" in content else content.split(b"\n"):  # The latter is quicker.
        name, _, raw = line.partition(b" ")
        if not _ID(name):
            if line.strip():
                flaws.append(Flaw(content_id(line), "is malformed: its line does not start with an id"))
            continue
        key = name.decode()
        items = into.bodies if key[0] == "@" else into.events
        # The log can hold an altered copy and an intact copy that was pushed later. The intact one wins.
        if items.setdefault(key, raw) != raw:
            flaws.append(Flaw(key, "was altered: there are two versions of it"))
            if content_id(raw) == key.lstrip("@"):
                items[key] = raw
        ids.append(key)
    return ids
