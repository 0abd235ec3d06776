CREATE TABLE revisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    author TEXT NOT NULL,
    summary TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('recorded', 'applied', 'reverted'))
);
CREATE INDEX unfinished_revisions ON revisions (id) WHERE state = 'recorded';

-- Text is exact (BOM and line ends kept) except that credentials are masked. NULL means no file.
CREATE TABLE revision_files (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    tree TEXT NOT NULL,
    path TEXT NOT NULL,
    before TEXT,
    after TEXT,
    PRIMARY KEY (revision, tree, path)
);
CREATE INDEX revision_files_by_note ON revision_files (tree, path, revision);

-- The verified evidence for a line that a revision added.
CREATE TABLE line_sources (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    tree TEXT NOT NULL,
    path TEXT NOT NULL,
    line TEXT NOT NULL,
    message INTEGER NOT NULL,
    role TEXT NOT NULL,
    quote TEXT NOT NULL
);
CREATE INDEX line_sources_by_revision ON line_sources (revision);

-- Each note's last revision, and its file's change mark when the two last agreed.
CREATE TABLE note_heads (
    tree TEXT NOT NULL,
    path TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    mark TEXT NOT NULL,
    PRIMARY KEY (tree, path)
);
