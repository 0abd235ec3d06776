CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    harness TEXT NOT NULL,
    path TEXT NOT NULL,
    project TEXT,
    -- A JSON list of folders.
    exclude TEXT NOT NULL DEFAULT '[]',
    -- NULL takes everything.
    since TEXT,
    paused_at TEXT,
    -- A JSON list of [from, to]: the pauses whose messages the owner discarded.
    gaps TEXT NOT NULL DEFAULT '[]',
    last_capture_at TEXT,
    -- A JSON list of what stood in the way of finding transcripts at the last full scan.
    problems TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE cursors (
    source INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    -- Bytes, because a file's name need not be UTF-8.
    transcript BLOB NOT NULL,
    reader_version INTEGER NOT NULL,
    -- The transcript's change mark when it was read to its end; empty while there is more to read.
    mark TEXT NOT NULL,
    -- Only the reader knows what this means.
    position TEXT,
    problem TEXT,
    PRIMARY KEY (source, transcript)
) WITHOUT ROWID;

-- Finds a fork's copies where ids are unique only within a conversation. Claude Code's are unique everywhere.
CREATE INDEX messages_by_host_id ON messages (agent, id, at) WHERE harness <> 'claude-code';
CREATE INDEX cursors_with_problems ON cursors (source, problem) WHERE problem IS NOT NULL;
