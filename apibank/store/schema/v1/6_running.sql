-- Running models.

-- The authors' exact prompts, as `apibank download` found them. They fit a dialogue's first revision.
CREATE TABLE authors_prompts (
    dialogue TEXT NOT NULL, -- its id in the dataset `official`
    call INTEGER NOT NULL, -- from 0; for a reply, the call before it
    kind TEXT NOT NULL CHECK (kind IN ('call', 'reply')),
    instruction TEXT NOT NULL,
    input TEXT NOT NULL,
    PRIMARY KEY (dialogue, call, kind)
);

-- What went wrong with one request: a server fault, which an answer later removes, or an answer cut short.
CREATE TABLE run_problems (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    turn_id TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    fault TEXT, -- the server's message; NULL for an answer that ran into the token limit
    PRIMARY KEY (run, dialogue, turn_id, repeat)
);

-- Each raw answer of an agent, saved as it arrives, so that a task resumes where it stopped.
CREATE TABLE agent_steps (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    revision INTEGER NOT NULL REFERENCES revisions,
    repeat INTEGER NOT NULL,
    step INTEGER NOT NULL, -- from 0
    completion TEXT NOT NULL, -- an llm.Completion as JSON
    PRIMARY KEY (run, revision, repeat, step)
);
