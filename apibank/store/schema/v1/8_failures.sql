-- Browsing failures.

-- Why a run fails a case, as a person sees it. Each change takes a new key, so the highest key dates them all.
CREATE TABLE failure_tags (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_id TEXT NOT NULL,
    cause TEXT,
    cause_by TEXT,
    comment TEXT NOT NULL,
    comment_by TEXT,
    changed_at TEXT NOT NULL,
    UNIQUE (run, dialogue, turn_id)
);
CREATE INDEX failure_tags_by_cause ON failure_tags (cause);

-- Each run's calls as `execution` counts them: the authors' second row for a call stands in only for an absent first.
CREATE VIEW answers AS
SELECT p.key, p.run, p.dialogue, p.turn_id, p.repeat, p.text, v.revision, v.outcome, v.error, v.reason,
    v.answer AS call, t.cause, t.cause_by, t.comment, t.comment_by
FROM predictions p
JOIN verdicts v ON v.prediction = p.key AND v.protocol = 'execution'
LEFT JOIN failure_tags t ON t.run = p.run AND t.dialogue = p.dialogue AND t.turn_id = p.turn_id
WHERE p.kind = 'call' AND (NOT p.echo OR NOT EXISTS (
    SELECT 1 FROM predictions first
    WHERE (first.run, first.dialogue, first.turn_id, first.kind, first.repeat, first.echo)
        = (p.run, p.dialogue, p.turn_id, p.kind, p.repeat, 0)
));
