-- Saving behind the screen, and bringing back what was overwritten.

-- The saves from browsers that have been made.
CREATE TABLE receipts (
    id TEXT PRIMARY KEY,
    received_at TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX receipts_by_time ON receipts (received_at);

-- What is ready in a person's browser, behind the item that they hold.
CREATE TABLE earmarks (
    queue TEXT NOT NULL, -- an audit's, or the verifiers'
    person TEXT NOT NULL,
    item INTEGER NOT NULL, -- the key of an audit's item, or of a dialogue
    until TEXT NOT NULL,
    PRIMARY KEY (queue, person, item)
) WITHOUT ROWID;

-- The causes and comments that failure_tags held before.
CREATE TABLE former_tags (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_id TEXT NOT NULL,
    field TEXT NOT NULL CHECK (field IN ('cause', 'comment')),
    text TEXT NOT NULL,
    person TEXT,
    UNIQUE (run, dialogue, turn_id, field, text)
);
