-- Scores by kind of decision.

ALTER TABLE cases ADD COLUMN decision TEXT NOT NULL DEFAULT 'call';
ALTER TABLE verdicts ADD COLUMN needless TEXT; -- call or question: see Verdict.needless
