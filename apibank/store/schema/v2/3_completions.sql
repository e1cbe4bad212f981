-- Each answer of a model, saved as it arrives, so that a job which is started again asks only for the rest.
CREATE TABLE completions (
    job TEXT NOT NULL, -- 'run 9', 'generation 3' or 'blend'
    item TEXT NOT NULL, -- a task's revision and repeat, an attempt's number, or the digest of a request
    step INTEGER NOT NULL, -- from 0
    stage TEXT NOT NULL, -- what the job was doing
    prompt_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    estimated INTEGER NOT NULL, -- 1 if the tokens are guessed from the text's length
    run INTEGER REFERENCES runs ON DELETE CASCADE,
    answer TEXT NOT NULL, -- the rest of a Completion, as JSON
    PRIMARY KEY (job, item, step)
);
CREATE INDEX completions_by_run ON completions (run) WHERE run IS NOT NULL;

INSERT INTO completions
SELECT 'run ' || run, revision || ' ' || repeat, step, 'version 1', json_extract(completion, '$.usage.prompt_tokens'),
    json_extract(completion, '$.usage.completion_tokens'), 0, run, json_remove(completion, '$.usage')
FROM agent_steps;

INSERT INTO completions
SELECT 'generation ' || generation, attempt, step, stage, prompt_tokens, completion_tokens, estimated, NULL,
    json_object('text', text, 'cut_short', cut_short)
FROM generator_answers;

INSERT INTO completions
SELECT 'blend', request, 0, 'sentence', 0, 0, 0, NULL, json_object('text', sentence) FROM blend_sentences;

DROP TABLE agent_steps;
DROP TABLE generator_answers;
DROP TABLE blend_sentences;
