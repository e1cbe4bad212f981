-- What taking a step back needs, guesses that are no call, and briefs without a level.

ALTER TABLE reviews ADD COLUMN was TEXT; -- for a rejection, the status that it ended

ALTER TABLE corrections ADD COLUMN credit TEXT; -- the gold's authors and approvals: a reviews.Credit as JSON
ALTER TABLE corrections ADD COLUMN asked_by TEXT; -- the verifier who sent the gold back, if it began so

ALTER TABLE guesses ADD COLUMN reply TEXT; -- ask, decline or answer; NULL for calls

ALTER TABLE briefs RENAME COLUMN level TO required_level;
ALTER TABLE briefs ADD COLUMN level INTEGER;
UPDATE briefs SET level = required_level;
ALTER TABLE briefs DROP COLUMN required_level;
