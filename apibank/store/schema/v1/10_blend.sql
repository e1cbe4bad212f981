-- What models wrote for SGD and MultiWOZ calls, so that converting again asks nothing and gives the same rows.
CREATE TABLE blend_sentences (
    request TEXT PRIMARY KEY, -- a digest of the server, the model, its settings and the prompt
    sentence TEXT NOT NULL -- empty if the answer was empty or cut short
);
