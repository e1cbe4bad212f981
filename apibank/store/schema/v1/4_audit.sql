-- Audits: a frozen sample, its ratings, and who is rating what.

CREATE TABLE audits (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    dataset TEXT NOT NULL REFERENCES datasets,
    design TEXT NOT NULL, -- an audit.Design as JSON, with the rubric
    population TEXT NOT NULL, -- an audit.Population as JSON: its size, hash and strata at the draw
    created_by TEXT NOT NULL,
    frozen_at TEXT -- NULL during the pilot, when the rubric may still change
);

CREATE TABLE audit_items (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    audit INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    pilot INTEGER NOT NULL, -- 1 for an item outside the sample
    number INTEGER NOT NULL, -- from 1, in the order of rating
    id TEXT NOT NULL, -- the dialogue's
    revision INTEGER NOT NULL REFERENCES revisions,
    level INTEGER,
    stratum TEXT NOT NULL,
    opening TEXT NOT NULL, -- the user's first words, for lists
    UNIQUE (audit, pilot, number)
);
CREATE INDEX audit_items_by_revision ON audit_items (revision);

-- Only `state` is ever updated, so that every verdict keeps its history.
CREATE TABLE audit_ratings (
    key INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES audit_items ON DELETE CASCADE,
    rater TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('rating', 'skip', 'ruling', 'surplus')),
    usable INTEGER CHECK ((usable IS NULL) = (kind = 'skip')),
    reasons TEXT NOT NULL, -- a JSON array of the rubric's keys
    note TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('current', 'replaced', 'undone')),
    imported_by TEXT, -- who brought it in on a sheet; NULL if it was given on the page
    created_at TEXT NOT NULL
);
CREATE INDEX audit_ratings_by_item ON audit_ratings (item, state, kind, rater);
CREATE UNIQUE INDEX audit_one_verdict_each ON audit_ratings (item, rater) WHERE state = 'current' AND kind != 'ruling';
CREATE UNIQUE INDEX audit_one_ruling ON audit_ratings (item) WHERE state = 'current' AND kind = 'ruling';

CREATE TABLE audit_leases (
    audit INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    rater TEXT NOT NULL,
    item INTEGER NOT NULL REFERENCES audit_items ON DELETE CASCADE,
    expires_at TEXT NOT NULL,
    PRIMARY KEY (audit, rater)
);
CREATE INDEX audit_leases_by_item ON audit_leases (item);

-- Who saw the running rate of an unfinished audit, and how many items were decided when they first did.
CREATE TABLE audit_looks (
    audit INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    person TEXT NOT NULL,
    decided INTEGER NOT NULL,
    looked_at TEXT NOT NULL,
    PRIMARY KEY (audit, person)
);

-- The practice set's dialogues are in data/practice/, not in the database.
CREATE TABLE practice_answers (
    person TEXT NOT NULL,
    exercise TEXT NOT NULL,
    usable INTEGER NOT NULL,
    reasons TEXT NOT NULL, -- a JSON array
    PRIMARY KEY (person, exercise)
);
