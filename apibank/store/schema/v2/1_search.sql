-- Full-text search: which texts hold each run of three characters. See store/indexes.py.
-- It keeps no places within a text, which would make it four times as large and twice as slow to build.
CREATE VIRTUAL TABLE dialogue_trigrams USING fts5 (
    text, content = '', tokenize = 'trigram case_sensitive 1', detail = none
);

-- 0 from when a text is copied in until it is indexed, and for one with a NUL, where the tokenizer would stop.
ALTER TABLE dialogue_texts ADD COLUMN indexed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX dialogue_texts_unindexed ON dialogue_texts (dialogue) WHERE NOT indexed;

CREATE TRIGGER dialogue_text_added AFTER INSERT ON dialogue_texts WHEN new.indexed BEGIN
    INSERT INTO dialogue_trigrams (rowid, text) VALUES (new.dialogue, new.text);
END;
CREATE TRIGGER dialogue_text_changed AFTER UPDATE ON dialogue_texts BEGIN
    INSERT INTO dialogue_trigrams (dialogue_trigrams, rowid, text) SELECT 'delete', old.dialogue, old.text WHERE old.indexed;
    INSERT INTO dialogue_trigrams (rowid, text) SELECT new.dialogue, new.text WHERE new.indexed;
END;
