"""Reads the files of the built-in rules."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from findings.model.cache import Cache
from findings.model.ids import digest


def pack_folder() -> Path:
    package = Path(__file__).parents[1]
    shipped = package / "rule_pack"
    return shipped if shipped.is_dir() else package.parents[1] / "rules"


def documents(cache: Cache | None) -> list[Any]:
    """The pack's YAML documents. They are cached, because parsing them would take a twentieth of a run.

    Users' rules are never cached, because they can hold secrets.
    """
    texts = {str(file): file.read_text(encoding="utf-8") for file in sorted(pack_folder().rglob("*.yml"))}
    key = f"pack:{digest(*texts.values())}"
    if cache is not None and (known := cache.get_many([key]).get(key)):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(known, type=list[Any])
    from findings.text.safe_yaml import load_documents

    parsed = [document for name, text in texts.items() for document in load_documents(text, name)]
    if cache is not None:
        cache.put_many({key: msgspec.json.encode(parsed)})
    return parsed
