"""Parameters that several tools share, with the descriptions that a model reads."""

from typing import Annotated

from pydantic import Field

Agent = Annotated[str | None, Field(description="Your name. By default, the client's.")]
Also = Annotated[tuple[str, ...], Field(description="Further places of its code, written like `place`.")]
Id = Annotated[str, Field(description="A finding's id, or its start.")]
Ids = Annotated[tuple[str, ...], Field(description="Ids of findings, or their starts.")]
Paths = Annotated[tuple[str, ...], Field(description="Files, folders or globs.")]
Tags = Annotated[tuple[str, ...], Field(description="Labels. `project:` and `branch:` are added for you.")]
Track = Annotated[str | None, Field(description="The line of work, for the `track:` tag.")]
Limit = Annotated[int, Field(ge=1, description="The most results to return.")]
