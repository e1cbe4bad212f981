-- What was deleted or replaced, so that it can be brought back.
CREATE TABLE old_versions (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL, -- the name of the run, audit, batch or dataset; empty for the guidelines
    content TEXT NOT NULL, -- a JSON object: the replaced values, or the deleted row
    person TEXT NOT NULL, -- who deleted or replaced it
    at TEXT NOT NULL
);

-- The rows that were deleted with it, such as a run's answers. A row comes after those that it refers to.
CREATE TABLE old_rows (
    key INTEGER PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES old_versions ON DELETE CASCADE,
    source TEXT NOT NULL, -- its table
    content TEXT NOT NULL -- a JSON object
);
CREATE INDEX old_rows_by_version ON old_rows (version, source);
