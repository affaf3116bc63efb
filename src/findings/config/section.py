"""The base of every part of the config."""

from msgspec import Struct


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A misspelt key is an error, since ignoring it could loosen a gate unnoticed."""
