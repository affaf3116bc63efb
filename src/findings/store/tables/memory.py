"""The agents' memory: what stays in this clone, the search index, and the record of searches."""

from sqlmodel import Field, SQLModel


class LocalNoteRow(SQLModel, table=True):
    """A prompt or a hook event. Other notes are events of the log."""

    __tablename__ = "local_notes"

    seq: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    at: str
    clock: int
    """The log's logical clock when the note was written. It orders notes of the same second."""
    raw: str


class EntryRow(SQLModel, table=True):
    """The searchable form of one finding, note or fact. This table and the next two are derived."""

    __tablename__ = "memory_entries"

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    kind: str
    tier: str
    agent: str
    at: str = Field(index=True)
    tags: str
    text: str
    files: str
    dismissible: bool
    words: str


class VectorRow(SQLModel, table=True):
    __tablename__ = "memory_vectors"

    key: str = Field(primary_key=True)
    """A digest of the model and the text."""
    vector: bytes


class ProgressRow(SQLModel, table=True):
    """The last `seq` of `events` and of `local_notes` that the index has taken in."""

    __tablename__ = "memory_progress"

    source: str = Field(primary_key=True)
    seq: int


class SearchRow(SQLModel, table=True):
    __tablename__ = "search_events"

    id: int | None = Field(default=None, primary_key=True)
    at: str = Field(index=True)
    query: str
    filters: str
    mode: str
    elapsed_ms: float
    result_limit: int
    threshold: float
    results: int
    above_threshold: int
    overflowed: bool
    top_score: float | None
    agents: str
    projects: str
    kinds: str
    hit_agents: str
    stale: str
    caller: str | None


class RepeatRow(SQLModel, table=True):
    """One time that `add` was given a known finding. The log omits a repeat by the same reporter."""

    __tablename__ = "repeated_reports"

    id: int | None = Field(default=None, primary_key=True)
    at: str
    finding: str
    agent: str
    state: str
    last_search: int


EXTRA_SQL = (
    # The words arrive split, folded and stemmed, so the tokenizer only splits at spaces.
    "CREATE VIRTUAL TABLE memory_words USING fts5(words, content=memory_entries, content_rowid=number,"
    " detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\")",
    *(
        f"CREATE TRIGGER search_events_no_{change.lower()} BEFORE {change} ON search_events"
        " BEGIN SELECT RAISE(ABORT, 'search_events is append-only'); END"
        for change in ("UPDATE", "DELETE")
    ),
)
