"""Prepares users' text for the store."""

from findings.model.errors import FindingsError
from findings.text.decoding import well_formed
from findings.text.secrets import mask


def storable(text: str) -> str:
    """The text with its secrets masked, its line ends normalised and its ends trimmed."""
    return mask(well_formed(text).replace("\r\n", "\n").strip())


def refuse_secret(text: str | None, what: str, hint: str) -> None:
    """For text that is executed or matched, where masking a secret would change its meaning."""
    if text and (mask(text) != text or well_formed(text) != text):
        raise FindingsError(f"The {what} seems to hold a secret, or bytes that are not text.", hint)
