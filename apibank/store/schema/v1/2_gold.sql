-- Writing and verifying gold. Here `revision` is a revision's number within its dialogue, and `turn` a turn's id.

-- Everyone who wrote or fixed a dialogue. Importing one does not make a person its author.
CREATE TABLE authors (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    person TEXT NOT NULL,
    PRIMARY KEY (dialogue, person)
);
CREATE INDEX authors_by_person ON authors (person);

-- Each step of a dialogue's way to gold: submitted, approved, sent back, ...
CREATE TABLE reviews (
    key INTEGER PRIMARY KEY,
    dialogue INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    person TEXT NOT NULL,
    created_at TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '',
    own INTEGER NOT NULL DEFAULT 0, -- an author approved their own work
    voided_in INTEGER, -- the revision since which an approval no longer counts
    FOREIGN KEY (dialogue, revision) REFERENCES revisions (dialogue, number)
);
CREATE INDEX reviews_by_dialogue ON reviews (dialogue, action, created_at, person);
CREATE INDEX reviews_own ON reviews (dialogue) WHERE own;

CREATE TABLE comments (
    key INTEGER PRIMARY KEY,
    dialogue INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    person TEXT NOT NULL,
    created_at TEXT NOT NULL,
    turn TEXT,
    text TEXT NOT NULL,
    flag INTEGER NOT NULL DEFAULT 0, -- "the gold is wrong": until it is resolved, the dialogue heads the queue
    resolved_by TEXT,
    FOREIGN KEY (dialogue, revision) REFERENCES revisions (dialogue, number)
);
CREATE INDEX comments_by_dialogue ON comments (dialogue);
CREATE INDEX comments_open_flags ON comments (dialogue) WHERE flag AND resolved_by IS NULL;

CREATE TABLE waivers (
    key INTEGER PRIMARY KEY,
    dialogue INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    person TEXT NOT NULL,
    created_at TEXT NOT NULL,
    turn TEXT,
    check_name TEXT NOT NULL,
    message TEXT NOT NULL, -- so that a waiver does not cover a later, different warning
    reason TEXT NOT NULL,
    FOREIGN KEY (dialogue, revision) REFERENCES revisions (dialogue, number)
);
CREATE INDEX waivers_by_dialogue ON waivers (dialogue);

-- A verifier's attempt at a hidden call.
CREATE TABLE guesses (
    key INTEGER PRIMARY KEY,
    dialogue INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    person TEXT NOT NULL,
    created_at TEXT NOT NULL,
    turn TEXT NOT NULL,
    text TEXT NOT NULL, -- empty if they could not tell
    matched INTEGER NOT NULL,
    FOREIGN KEY (dialogue, revision) REFERENCES revisions (dialogue, number)
);
CREATE INDEX guesses_by_dialogue ON guesses (dialogue);

-- Gold that was edited and waits for approval, with what it goes back to if the correction is turned down.
CREATE TABLE corrections (
    dialogue INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    status TEXT NOT NULL,
    FOREIGN KEY (dialogue, revision) REFERENCES revisions (dialogue, number)
);

CREATE TABLE edit_trails (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues,
    content TEXT NOT NULL -- a gold.Trail as JSON: undo, redo and changed results
);

-- What a person has typed in the editor and not yet added.
CREATE TABLE pads (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    person TEXT NOT NULL,
    content TEXT NOT NULL, -- a JSON object of texts, by field
    PRIMARY KEY (dialogue, person)
);

-- Keeps a dialogue out of others' queues while one person verifies or fixes it.
CREATE TABLE claims (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues,
    person TEXT NOT NULL,
    until TEXT NOT NULL
);
CREATE INDEX claims_by_person ON claims (person);

CREATE TABLE active_time (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    person TEXT NOT NULL,
    work TEXT NOT NULL, -- writing or verifying
    seconds REAL NOT NULL,
    last_at TEXT NOT NULL,
    PRIMARY KEY (dialogue, person, work)
);
CREATE INDEX active_time_by_person ON active_time (person, last_at);
CREATE INDEX active_time_totals ON active_time (dialogue, person, work, seconds);

CREATE TABLE batches (
    name TEXT PRIMARY KEY,
    dataset TEXT NOT NULL REFERENCES datasets,
    plan TEXT NOT NULL, -- a gold.Plan as JSON: the target, the quotas and the writers
    closed INTEGER NOT NULL DEFAULT 0,
    updated_by TEXT,
    created_by TEXT NOT NULL,
    created_at TEXT NOT NULL
);

-- What a dialogue of a batch was asked to be.
CREATE TABLE briefs (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues,
    batch TEXT NOT NULL, -- a name alone, since an imported dialogue's batch is elsewhere
    level INTEGER NOT NULL,
    toolkit TEXT NOT NULL,
    api TEXT NOT NULL
);

-- What each dialogue's current revision calls, so that coverage need not parse a dataset.
CREATE TABLE called_apis (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues ON DELETE CASCADE,
    apis TEXT NOT NULL -- a JSON array of `toolkit/Name`, each once; null for a call that has no toolkit
);
CREATE TRIGGER note_called_apis AFTER UPDATE OF revision ON dialogues BEGIN
    INSERT OR REPLACE INTO called_apis
    SELECT new.key, json_group_array(DISTINCT json_extract(r.content, '$.toolkit') || '/' || json_extract(c.value, '$.name'))
    FROM revisions r, json_each(r.content, '$.turns') t, json_each(t.value, '$.calls') c WHERE r.key = new.revision;
END;

-- Never updated: the latest is in force.
CREATE TABLE guidelines (
    key INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    saved_by TEXT NOT NULL,
    saved_at TEXT NOT NULL
);

-- Datasets whose authors may approve their own work although other people use the database.
CREATE TABLE solo_datasets (
    dataset TEXT PRIMARY KEY REFERENCES datasets,
    set_by TEXT NOT NULL
);

CREATE TABLE hourly_rates (
    person TEXT PRIMARY KEY,
    rate REAL NOT NULL
);
