-- Whose log shows a revision that changes no note.
ALTER TABLE revisions ADD COLUMN owner TEXT;
ALTER TABLE revisions ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;

-- What a revision changes besides notes, such as a handover's state. It takes effect when the revision is applied.
CREATE TABLE revision_cells (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    row_key NOT NULL,
    column_name TEXT NOT NULL,
    before,
    after
);
CREATE INDEX revision_cells_by_revision ON revision_cells (revision);

-- Which revision wrote each line. It is derived from the revisions, and keyed by wording so that a line can move.
CREATE TABLE line_origins (
    tree TEXT NOT NULL,
    digest INTEGER NOT NULL,
    path TEXT NOT NULL,
    revision INTEGER NOT NULL,
    source TEXT NOT NULL,
    -- The line's note and digest in that revision.
    first_path TEXT NOT NULL,
    first_digest INTEGER NOT NULL,
    -- The revision that took it out of this note; NULL while it is there.
    removed_in INTEGER,
    PRIMARY KEY (tree, digest, path)
) WITHOUT ROWID;

CREATE TABLE forgettings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tree TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    active INTEGER NOT NULL DEFAULT 0
);

-- Words that must not come back. Those too few to name a fact hold only in one note or one message.
CREATE TABLE forgotten_phrases (
    forgetting INTEGER NOT NULL REFERENCES forgettings ON DELETE CASCADE,
    text TEXT NOT NULL,
    path TEXT,
    message INTEGER
);

-- Enough to know a purged text when it comes again, and not enough to read it.
CREATE TABLE purges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    length INTEGER NOT NULL,
    total INTEGER NOT NULL,
    salt BLOB NOT NULL,
    digest BLOB NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0
);
