-- The generator. An attempt is one try at a dialogue. What reaches the tester is stored in ordinary datasets.

CREATE TABLE generations (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE, -- also that of the dataset with its accepted dialogues
    recipe TEXT NOT NULL, -- a generator.Recipe as JSON, prompts and all; never changes
    quota TEXT NOT NULL, -- a generator.Quota as JSON; may be raised
    created_by TEXT NOT NULL,
    created_at TEXT NOT NULL
);

-- Each raw answer, saved as it arrives. An attempt that was interrupted reads its answers from here.
CREATE TABLE generator_answers (
    generation INTEGER NOT NULL REFERENCES generations,
    attempt INTEGER NOT NULL, -- from 1
    step INTEGER NOT NULL, -- from 0
    stage TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    estimated INTEGER NOT NULL, -- 1 if the server gave no counts
    cut_short INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (generation, attempt, step)
);

-- The attempts that have ended.
CREATE TABLE generator_attempts (
    generation INTEGER NOT NULL REFERENCES generations,
    attempt INTEGER NOT NULL,
    level INTEGER NOT NULL,
    domain TEXT,
    rejected_at TEXT, -- a stage; NULL if it was accepted
    reason TEXT NOT NULL,
    apis TEXT NOT NULL, -- a JSON array of those that its dialogue calls
    dialogue INTEGER REFERENCES dialogues, -- NULL if it never reached the tester
    PRIMARY KEY (generation, attempt)
);
CREATE INDEX generator_attempts_by_stage ON generator_attempts (generation, rejected_at, attempt);

-- A domain or a request belongs to the first attempt that has it. For any other it is a duplicate.
CREATE TABLE generator_claims (
    generation INTEGER NOT NULL REFERENCES generations,
    kind TEXT NOT NULL,
    words TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    PRIMARY KEY (generation, kind, words)
);
