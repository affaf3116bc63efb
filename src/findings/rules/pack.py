"""Reads the files of the built-in rules."""

from contextlib import suppress
from functools import lru_cache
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
    parsed = _as_json(tuple(texts.items()))
    if cache is not None:
        cache.put_many({key: parsed})
    return msgspec.json.decode(parsed, type=list[Any])


@lru_cache(maxsize=1)
def _as_json(files: tuple[tuple[str, str], ...]) -> bytes:
    from findings.text.safe_yaml import load_documents

    return msgspec.json.encode([document for name, text in files for document in load_documents(text, name)])
