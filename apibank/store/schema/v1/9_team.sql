-- Sign-in. While `accounts` is empty, a person on loopback only gives a name.

-- Never deleted, so that revoking everybody does not open the workbench to all.
CREATE TABLE accounts (
    name TEXT PRIMARY KEY REFERENCES people,
    role TEXT NOT NULL CHECK (role IN ('viewer', 'annotator', 'lead')),
    email TEXT UNIQUE, -- in lower case; for signing in through an identity provider
    revoked INTEGER NOT NULL DEFAULT 0,
    changed_by TEXT NOT NULL,
    changed_at TEXT NOT NULL,
    seen_on TEXT -- the day of the last visit
);

-- A person's one unused link. Like a session, it is kept only as the SHA-256 of its secret.
CREATE TABLE invitations (
    name TEXT PRIMARY KEY REFERENCES accounts,
    digest TEXT NOT NULL UNIQUE,
    expires_at TEXT NOT NULL
);

-- One a signed-in browser.
CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL REFERENCES accounts,
    expires_at TEXT NOT NULL
);
CREATE INDEX sessions_by_name ON sessions (name);

-- A verified address at one of these gets an account when it first signs in.
CREATE TABLE allowed_domains (
    domain TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('viewer', 'annotator')),
    allowed_by TEXT NOT NULL
);
