-- Generated from store/tables. Don't edit it by hand.
CREATE TABLE provisional (
    work_tree VARCHAR NOT NULL,
    finding VARCHAR NOT NULL,
    raw VARCHAR NOT NULL,
    PRIMARY KEY (work_tree, finding)
);

CREATE TABLE trusted_commands (
    command VARCHAR NOT NULL,
    PRIMARY KEY (command)
);

CREATE TABLE settings (
    "key" VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    PRIMARY KEY ("key")
);

CREATE TABLE cache (
    "key" VARCHAR NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY ("key")
);

CREATE TABLE events (
    seq INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    format INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    clock INTEGER NOT NULL,
    batch VARCHAR NOT NULL,
    raw VARCHAR NOT NULL,
    PRIMARY KEY (seq),
    UNIQUE (id)
);

CREATE INDEX ix_events_clock ON events (clock);

CREATE INDEX ix_events_kind ON events (kind);

CREATE INDEX ix_events_subject ON events (subject);

CREATE TABLE bodies (
    ref VARCHAR NOT NULL,
    raw VARCHAR NOT NULL,
    PRIMARY KEY (ref)
);

CREATE TABLE local_notes (
    seq INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    at VARCHAR NOT NULL,
    clock INTEGER NOT NULL,
    raw VARCHAR NOT NULL,
    PRIMARY KEY (seq),
    UNIQUE (id)
);

CREATE TABLE memory_entries (
    number INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    tier VARCHAR NOT NULL,
    agent VARCHAR NOT NULL,
    at VARCHAR NOT NULL,
    tags VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    files VARCHAR NOT NULL,
    dismissible BOOLEAN NOT NULL,
    words VARCHAR NOT NULL,
    PRIMARY KEY (number),
    UNIQUE (id)
);

CREATE INDEX ix_memory_entries_at ON memory_entries (at);

CREATE TABLE memory_vectors (
    "key" VARCHAR NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY ("key")
);

CREATE TABLE memory_progress (
    source VARCHAR NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (source)
);

CREATE TABLE search_events (
    id INTEGER NOT NULL,
    at VARCHAR NOT NULL,
    "query" VARCHAR NOT NULL,
    filters VARCHAR NOT NULL,
    mode VARCHAR NOT NULL,
    elapsed_ms FLOAT NOT NULL,
    result_limit INTEGER NOT NULL,
    threshold FLOAT NOT NULL,
    results INTEGER NOT NULL,
    above_threshold INTEGER NOT NULL,
    overflowed BOOLEAN NOT NULL,
    top_score FLOAT,
    agents VARCHAR NOT NULL,
    projects VARCHAR NOT NULL,
    kinds VARCHAR NOT NULL,
    hit_agents VARCHAR NOT NULL,
    stale VARCHAR NOT NULL,
    caller VARCHAR,
    PRIMARY KEY (id)
);

CREATE INDEX ix_search_events_at ON search_events (at);

CREATE TABLE repeated_reports (
    id INTEGER NOT NULL,
    at VARCHAR NOT NULL,
    finding VARCHAR NOT NULL,
    agent VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    last_search INTEGER NOT NULL,
    PRIMARY KEY (id)
);

CREATE VIRTUAL TABLE memory_words USING fts5(words, content=memory_entries, content_rowid=number, detail=none, columnsize=0, tokenize="ascii tokenchars '_'");

CREATE TRIGGER search_events_no_update BEFORE UPDATE ON search_events BEGIN SELECT RAISE(ABORT, 'search_events is append-only'); END;

CREATE TRIGGER search_events_no_delete BEFORE DELETE ON search_events BEGIN SELECT RAISE(ABORT, 'search_events is append-only'); END;

CREATE TABLE remote_files (
    remote VARCHAR NOT NULL,
    blob VARCHAR NOT NULL,
    ids VARCHAR NOT NULL,
    PRIMARY KEY (remote, blob)
);

CREATE TABLE set_aside (
    id VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    PRIMARY KEY (id)
);
