-- Scores by kind of decision, and the system prompts that a dataset has had.

ALTER TABLE cases ADD COLUMN decision TEXT NOT NULL DEFAULT 'call';
ALTER TABLE verdicts ADD COLUMN needless TEXT; -- call or question: see Verdict.needless

-- What each change replaced, so that it can be brought back.
CREATE TABLE earlier_briefings (
    key INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    system_prompt TEXT NOT NULL,
    offers_all_tools INTEGER NOT NULL,
    replaced_by TEXT NOT NULL,
    replaced_at TEXT NOT NULL
);
