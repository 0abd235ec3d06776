-- Why an agent's last refresh of its index failed, until one succeeds.
CREATE TABLE index_failures (
    agent TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    error TEXT NOT NULL
);

-- Where each schedule stands. A job is an agent's consolidation, or one of the node's own.
CREATE TABLE schedules (
    job TEXT PRIMARY KEY,
    -- The settings that `next_wall` was worked out from.
    settings TEXT NOT NULL,
    -- Local wall-clock time with no offset; NULL if there is no next time.
    next_wall TEXT,
    planned_at TEXT NOT NULL,
    due_at TEXT
);

-- The problems that the owner has been told of. One is told again only if its fingerprint changes.
CREATE TABLE alerts (
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (subject, kind)
);

CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('report', 'alert')),
    title TEXT NOT NULL,
    body TEXT NOT NULL
);

-- Sendings of inbox entries that have not succeeded yet. A target is a digest, since its URL may hold a token.
CREATE TABLE outbox (
    entry INTEGER NOT NULL REFERENCES inbox ON DELETE CASCADE,
    target TEXT NOT NULL,
    tried_at TEXT,
    error TEXT,
    PRIMARY KEY (entry, target)
);
