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

Quote = Annotated[str | None, Field(description="The flagged code; it corrects line numbers.")]
Rule = Annotated[str | None, Field(description="Proof: the id of a rule that matches there.")]
Pattern = Annotated[str | None, Field(description="Proof: an ast-grep pattern, such as eval($X).")]
Test = Annotated[
    str | None, Field(description="Proof: a command that fails now. It runs once a person trusts it.")
]
Expect = Annotated[str | None, Field(description="With `test`: text that its failure shows.")]
Manual = Annotated[str | None, Field(description="Proof: a question for a person.")]
Place = Annotated[str | None, Field(description="PATH, PATH:LINE, PATH:FIRST-LAST or PATH::Class.method.")]
