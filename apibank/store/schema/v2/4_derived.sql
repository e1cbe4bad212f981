-- Cases, verdicts and the sums behind scores. All is derived, so version 1's is dropped: see store/derived/tallies.py.

DROP TRIGGER dialogue_changed;
DROP TRIGGER case_reviewed;
DROP TRIGGER prediction_deleted;
DROP VIEW answers;
DROP VIEW reviewed_cases;
DROP TABLE scored_answers;
DROP TABLE tallied_dialogues;
DROP TABLE tally_facts;
DROP TABLE tallies;
DROP TABLE verdicts;
DROP TABLE indexed_dialogues;
DROP TABLE cases;
DROP TABLE dialogue_changes;

CREATE TABLE cases (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_index INTEGER NOT NULL, -- a whole task comes after every turn
    turn_id TEXT NOT NULL, -- empty for a whole task, in case_reviews and failure_tags too
    revision INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    dataset TEXT NOT NULL,
    id TEXT NOT NULL,
    level INTEGER,
    api TEXT NOT NULL, -- of its first gold call
    digest TEXT NOT NULL,
    cannot_run TEXT, -- why the gold is set aside
    counted_twice INTEGER NOT NULL, -- by the authors
    flag TEXT, -- which of the gold's values is absent from the model's input
    replied INTEGER NOT NULL, -- 1 if an assistant's turn follows
    PRIMARY KEY (dialogue, turn_index)
) WITHOUT ROWID;
CREATE INDEX cases_by_id ON cases (dataset, id);

-- One run under one protocol. When its stamp no longer holds, it is deleted with all that follows.
CREATE TABLE tallies (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    protocol TEXT NOT NULL,
    stamp TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 0, -- rises whenever dialogues are counted
    verdicts_version INTEGER NOT NULL DEFAULT 0, -- rises only if the run has answered one of them
    UNIQUE (run, protocol)
);

CREATE TABLE verdicts (
    tally INTEGER NOT NULL REFERENCES tallies ON DELETE CASCADE,
    place INTEGER NOT NULL, -- the dialogue's key and the turn's index, as one number
    prediction INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    turn_id TEXT NOT NULL,
    revision INTEGER NOT NULL, -- of the gold that it was judged against
    outcome TEXT NOT NULL, -- judged, stale (its context has changed) or unjudged (see reason)
    reason TEXT NOT NULL,
    error TEXT,
    call INTEGER, -- a hash of a wrong call as it was read, so that models that agree can be found
    counts TEXT, -- for a sequence, a JSON object: see Verdict.counts
    rouge_l REAL, -- for a reply
    -- Whether it counts in a score of the gold, and if so its case's level and API, so that filters join nothing.
    scored INTEGER NOT NULL,
    level INTEGER,
    api TEXT,
    PRIMARY KEY (tally, place, prediction)
) WITHOUT ROWID;
CREATE INDEX scored_verdicts ON verdicts (tally, place, repeat, error, level, api, call, turn_id, scored) WHERE scored;
CREATE INDEX unjudged_verdicts ON verdicts (tally, reason) WHERE outcome = 'unjudged';

-- The sum of the facts in tallied_dialogues.
CREATE TABLE tally_facts (
    tally INTEGER NOT NULL REFERENCES tallies ON DELETE CASCADE,
    status TEXT NOT NULL,
    level INTEGER NOT NULL, -- 0 for none
    measure INTEGER NOT NULL,
    name TEXT NOT NULL,
    total REAL NOT NULL,
    size INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (tally, status, level, measure, name, total, size)
) WITHOUT ROWID;

CREATE TABLE tallied_dialogues (
    tally INTEGER NOT NULL REFERENCES tallies ON DELETE CASCADE,
    dialogue INTEGER NOT NULL,
    ticket INTEGER, -- NULL unless it waits to be counted; each change gives it a new one
    urgent INTEGER NOT NULL, -- 0 if a score of the gold need not wait for it
    facts TEXT, -- what it was last counted as, so that it can be taken out again
    PRIMARY KEY (tally, dialogue)
) WITHOUT ROWID;
CREATE INDEX waiting_dialogues ON tallied_dialogues (tally, urgent) WHERE ticket IS NOT NULL;

CREATE TRIGGER dialogue_changed AFTER UPDATE OF status, revision ON dialogues BEGIN
    INSERT INTO tallied_dialogues
    SELECT t.key, new.key, random(), old.status IN ('approved', 'imported') OR new.status IN ('approved', 'imported'), NULL
    FROM runs r JOIN tallies t ON t.run = r.key WHERE r.dataset = new.dataset
    ON CONFLICT DO UPDATE SET ticket = excluded.ticket, urgent = urgent OR excluded.urgent;
END;
CREATE TRIGGER case_reviewed AFTER INSERT ON case_reviews BEGIN
    UPDATE tallied_dialogues SET ticket = random(), urgent = 1
    WHERE tally IN (SELECT key FROM tallies) AND dialogue = new.dialogue;
END;
CREATE TRIGGER prediction_added AFTER INSERT ON predictions
WHEN EXISTS (SELECT 1 FROM tallies WHERE run = new.run) BEGIN
    UPDATE tallied_dialogues SET ticket = random(), urgent = 1
    WHERE tally IN (SELECT key FROM tallies WHERE run = new.run) AND dialogue = new.dialogue;
END;
CREATE TRIGGER prediction_deleted AFTER DELETE ON predictions
WHEN EXISTS (SELECT 1 FROM runs WHERE key = old.run) BEGIN
    UPDATE tallied_dialogues SET ticket = random(), urgent = 1
    WHERE tally IN (SELECT key FROM tallies WHERE run = old.run) AND dialogue = old.dialogue;
END;

-- `unanswerable` is NULL until a reviewer has spoken.
CREATE VIEW reviewed_cases AS
SELECT c.*, d.status, r.unanswerable, r.reviewer
FROM cases c
JOIN dialogues d ON d.key = c.dialogue
LEFT JOIN case_reviews r ON r.dialogue = c.dialogue AND r.turn_id = c.turn_id AND r.digest = c.digest;

-- The answers that count in a score of the gold, read from the index alone.
CREATE VIEW scored_answers AS
SELECT t.run, t.protocol, v.place, v.repeat, v.error, v.level, v.api, v.call, v.turn_id
FROM tallies t CROSS JOIN verdicts v INDEXED BY scored_verdicts ON v.tally = t.key WHERE v.scored;

-- Each answer as `execution` judges it, with its text and its tags.
CREATE VIEW answers AS
SELECT t.run, v.*, p.text, f.cause, f.cause_by, f.comment, f.comment_by
FROM tallies t
CROSS JOIN verdicts v ON v.tally = t.key
CROSS JOIN predictions p ON p.key = v.prediction
LEFT JOIN failure_tags f ON f.run = t.run AND f.dialogue = p.dialogue AND f.turn_id = v.turn_id
WHERE t.protocol = 'execution';
