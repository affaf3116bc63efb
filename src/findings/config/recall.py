"""How the agents' memory is searched."""

from typing import Annotated

from msgspec import Meta

from findings.config.section import Section

SMALLEST_BUDGET = 300


class RecallConfig(Section, frozen=True, kw_only=True):
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.45
    semantic: bool = False
    model: Annotated[str, Meta(min_length=1)] = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A name on the Hugging Face hub, or a folder from the repository's root."""
    brief_budget: Annotated[int, Meta(ge=SMALLEST_BUDGET)] = 8000
    """In characters."""
