-- What is derived from each dialogue's current revision: for search, for near-duplicates, and the checks' counts.

CREATE TABLE dialogue_texts (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues ON DELETE CASCADE,
    text TEXT NOT NULL -- its id, words and calls, case-folded
);

CREATE TABLE dialogue_bands (
    dataset TEXT NOT NULL,
    band INTEGER NOT NULL, -- see checks/likeness.py
    dialogue INTEGER NOT NULL REFERENCES dialogues ON DELETE CASCADE,
    PRIMARY KEY (dataset, band, dialogue)
) WITHOUT ROWID;
CREATE INDEX dialogue_bands_by_dialogue ON dialogue_bands (dialogue);

CREATE TABLE finding_counts (
    revision INTEGER PRIMARY KEY REFERENCES revisions ON DELETE CASCADE,
    stamp TEXT NOT NULL, -- of the world and of the checks that counted
    twin INTEGER, -- the revision that it nearly duplicates
    errors INTEGER NOT NULL,
    warnings INTEGER NOT NULL
);

-- Pages of a dataset in the order of its keys.
CREATE INDEX dialogues_in_order ON dialogues (dataset, key, revision);
