CREATE TABLE recall_sessions (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    turns INTEGER NOT NULL,
    last_at TEXT NOT NULL,
    UNIQUE (agent, session)
);

-- An entry is known by a digest of its text, so it stays the same entry when its line moves.
CREATE TABLE shown_entries (
    session INTEGER NOT NULL REFERENCES recall_sessions ON DELETE CASCADE,
    digest TEXT NOT NULL,
    turn INTEGER NOT NULL,
    PRIMARY KEY (session, digest)
) WITHOUT ROWID;

CREATE TABLE note_uses (
    tree TEXT NOT NULL,
    path TEXT NOT NULL,
    shown INTEGER NOT NULL,
    reads INTEGER NOT NULL,
    last_at TEXT NOT NULL,
    PRIMARY KEY (tree, path)
) WITHOUT ROWID;
