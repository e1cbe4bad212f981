-- People, worlds, datasets and dialogues. Times are UTC in ISO 8601; a person is their name.

CREATE TABLE people (
    name TEXT PRIMARY KEY,
    folded TEXT NOT NULL UNIQUE, -- so that "ana" cannot verify what "Ana" wrote
    joined_at TEXT NOT NULL
);

CREATE TABLE worlds (
    name TEXT PRIMARY KEY,
    now TEXT NOT NULL,
    searcher TEXT NOT NULL,
    embedding_model TEXT, -- a Hugging Face name, or a folder
    -- For a team's own APIs. Only the command line sets these: the file is run.
    code_path TEXT,
    tables_path TEXT,
    digest TEXT NOT NULL, -- of the clock, the searcher's name, the tables and any own code
    saved_by TEXT NOT NULL,
    saved_at TEXT NOT NULL
);

CREATE TABLE world_tables (
    world TEXT NOT NULL REFERENCES worlds,
    name TEXT NOT NULL,
    content TEXT NOT NULL, -- a JSON array of rows
    PRIMARY KEY (world, name)
);

CREATE TABLE datasets (
    name TEXT PRIMARY KEY,
    world TEXT REFERENCES worlds,
    description TEXT NOT NULL,
    approvals_needed INTEGER NOT NULL DEFAULT 1 CHECK (approvals_needed >= 1),
    archived INTEGER NOT NULL DEFAULT 0,
    created_by TEXT NOT NULL,
    created_at TEXT NOT NULL
);

CREATE TABLE dialogues (
    key INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL REFERENCES datasets,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    author TEXT NOT NULL, -- who started or imported it
    updated_at TEXT NOT NULL,
    revision INTEGER REFERENCES revisions, -- the current one
    -- Copied from the current revision, so that lists and counts need not parse it.
    level INTEGER,
    calls INTEGER NOT NULL DEFAULT 0,
    opening TEXT NOT NULL DEFAULT '',
    UNIQUE (dataset, id)
);
CREATE INDEX dialogues_by_status ON dialogues (dataset, status, level, calls);
CREATE INDEX dialogues_by_author ON dialogues (author, status);
CREATE INDEX dialogues_by_revision ON dialogues (revision);

-- Never updated. Predictions, reviews and audit items point here.
CREATE TABLE revisions (
    key INTEGER PRIMARY KEY,
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    number INTEGER NOT NULL, -- from 1
    author TEXT NOT NULL,
    created_at TEXT NOT NULL,
    note TEXT NOT NULL,
    digest TEXT NOT NULL,
    content TEXT NOT NULL, -- a records.Dialogue as JSON
    UNIQUE (dialogue, number)
);
