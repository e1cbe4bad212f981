-- Runs, their predictions, and what is derived from them. A case is a dialogue's key and a turn's id.

CREATE TABLE runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset TEXT NOT NULL REFERENCES datasets,
    name TEXT NOT NULL,
    model TEXT, -- NULL where an imported file does not say
    prompts TEXT, -- equal for runs that were asked in the same words; NULL if unknown
    settings TEXT NOT NULL, -- a JSON object
    created_by TEXT NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (dataset, name)
);

CREATE TABLE predictions (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_id TEXT NOT NULL, -- the gold turn that it answers
    kind TEXT NOT NULL, -- call, reply or task
    repeat INTEGER NOT NULL,
    echo INTEGER NOT NULL, -- 1 for the second row of a call that the authors count twice
    revision INTEGER NOT NULL REFERENCES revisions, -- what the model was shown
    text TEXT NOT NULL,
    prompt_tokens INTEGER,
    completion_tokens INTEGER,
    UNIQUE (run, dialogue, turn_id, kind, repeat, echo)
);
CREATE INDEX predictions_in_order ON predictions (run, key);
CREATE INDEX predictions_by_case ON predictions (dialogue, turn_id);

-- A reviewer's word on whether any model could answer a case. It holds while the case's digest does.
CREATE TABLE case_reviews (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    unanswerable INTEGER NOT NULL,
    reviewer TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (dialogue, turn_id)
);

-- Each change that can alter a score, in order, so that catching up costs only as much as has changed.
CREATE TABLE dialogue_changes (
    key INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL,
    dialogue INTEGER NOT NULL,
    gold INTEGER NOT NULL -- 0 if the dialogue was gold neither before nor after
);
CREATE INDEX dialogue_changes_by_dataset ON dialogue_changes (dataset, gold, key);
CREATE TRIGGER dialogue_changed AFTER UPDATE OF status, revision ON dialogues BEGIN
    INSERT INTO dialogue_changes VALUES (
        NULL, new.dataset, new.key, old.status IN ('approved', 'imported') OR new.status IN ('approved', 'imported')
    );
END;
CREATE TRIGGER case_reviewed AFTER INSERT ON case_reviews BEGIN
    INSERT INTO dialogue_changes SELECT NULL, dataset, key, 1 FROM dialogues WHERE key = new.dialogue;
END;
CREATE TRIGGER prediction_deleted AFTER DELETE ON predictions BEGIN
    INSERT INTO dialogue_changes SELECT NULL, dataset, old.dialogue, 1 FROM runs WHERE key = old.run;
END;

-- The rest is derived, and kept up to date by evaluation/refreshing.py.

CREATE TABLE cases (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_id TEXT NOT NULL,
    turn_index INTEGER NOT NULL,
    dataset TEXT NOT NULL,
    id TEXT NOT NULL,
    level INTEGER,
    api TEXT NOT NULL, -- of its first gold call
    digest TEXT NOT NULL,
    counted_twice INTEGER NOT NULL, -- by the authors
    cannot_run TEXT, -- why the gold is set aside
    flag TEXT, -- which of the gold's values is absent from the model's input
    replied INTEGER NOT NULL, -- 1 if an assistant's turn follows
    PRIMARY KEY (dialogue, turn_id)
) WITHOUT ROWID;
CREATE INDEX cases_by_id ON cases (dataset, id);

CREATE TABLE indexed_dialogues (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues,
    revision INTEGER NOT NULL,
    basis TEXT NOT NULL -- the evaluator's version and the world's digest
);

CREATE TABLE verdicts (
    prediction INTEGER NOT NULL REFERENCES predictions ON DELETE CASCADE,
    protocol TEXT NOT NULL,
    revision INTEGER NOT NULL, -- of the gold that it was judged against
    basis TEXT NOT NULL,
    outcome TEXT NOT NULL, -- judged, stale (its context has changed) or unjudged (see reason)
    score REAL, -- 1 or 0; for a reply, ROUGE-L
    error TEXT,
    reason TEXT NOT NULL,
    answer TEXT, -- the call as it was read, so that models that agree can be found
    counts TEXT, -- for a sequence, a JSON object: see Verdict.counts
    PRIMARY KEY (prediction, protocol)
) WITHOUT ROWID;

-- The sums behind a score. A dataset's tally counts every case as unanswered; a run's holds what its answers change.
CREATE TABLE tallies (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset TEXT NOT NULL REFERENCES datasets,
    run INTEGER REFERENCES runs ON DELETE CASCADE,
    protocol TEXT NOT NULL,
    basis TEXT NOT NULL,
    -- The highest keys that it has caught up with. `last_change` is NULL until it is first complete.
    last_change INTEGER,
    last_prediction INTEGER NOT NULL DEFAULT 0,
    version INTEGER NOT NULL DEFAULT 0, -- rises whenever dialogues are counted again
    UNIQUE (run, protocol)
);
CREATE UNIQUE INDEX tallies_of_datasets ON tallies (dataset, protocol) WHERE run IS NULL;

-- See evaluation/facts.py.
CREATE TABLE tally_facts (
    tally INTEGER NOT NULL REFERENCES tallies ON DELETE CASCADE,
    status TEXT NOT NULL,
    level INTEGER NOT NULL, -- 0 for none
    measure TEXT NOT NULL,
    name TEXT NOT NULL,
    total REAL NOT NULL,
    size INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (tally, status, level, measure, name, total, size)
) WITHOUT ROWID;

-- What each dialogue was counted as, so that it can be taken out again.
CREATE TABLE tallied_dialogues (
    tally INTEGER NOT NULL REFERENCES tallies ON DELETE CASCADE,
    dialogue INTEGER NOT NULL,
    outcome TEXT NOT NULL, -- an outcomes.DialogueOutcome as JSON
    obstacles TEXT, -- why some of its answers are unjudged: a JSON array
    PRIMARY KEY (tally, dialogue)
) WITHOUT ROWID;
CREATE INDEX tallied_obstacles ON tallied_dialogues (tally, obstacles) WHERE obstacles IS NOT NULL;

-- The answers that count in a score of the gold, with what filters and paired tests need, so that they join nothing.
CREATE TABLE scored_answers (
    run INTEGER NOT NULL,
    protocol TEXT NOT NULL,
    place INTEGER NOT NULL, -- of the case: see outcomes.TURNS
    repeat INTEGER NOT NULL,
    turn_id TEXT NOT NULL,
    level INTEGER,
    api TEXT NOT NULL,
    error TEXT,
    call INTEGER, -- a checksum of a wrong call as it was read
    PRIMARY KEY (run, protocol, place, repeat),
    FOREIGN KEY (run, protocol) REFERENCES tallies (run, protocol) ON DELETE CASCADE
) WITHOUT ROWID;

-- `unanswerable` is NULL until a reviewer has spoken.
CREATE VIEW reviewed_cases AS
SELECT c.*, d.status, r.unanswerable, r.reviewer
FROM cases c
JOIN dialogues d ON d.key = c.dialogue
LEFT JOIN case_reviews r ON r.dialogue = c.dialogue AND r.turn_id = c.turn_id AND r.digest = c.digest;
