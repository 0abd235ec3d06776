-- SQLite cannot change a CHECK, so the table is made again to admit steps.
CREATE TABLE messages_with_steps (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    harness TEXT NOT NULL,
    identity TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('user', 'assistant', 'tool')),
    text TEXT NOT NULL,
    at TEXT NOT NULL,
    workspace TEXT,
    user TEXT,
    captured_at TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'frozen', 'covered', 'skipped')),
    covered_chars INTEGER NOT NULL DEFAULT 0,
    pruned TEXT,
    claimed_at TEXT,
    -- The id of a row of `projects`, or NULL for what is general.
    project INTEGER,
    UNIQUE (agent, harness, identity)
);
-- The counter comes first, so that a number that was once given is never given again.
INSERT INTO sqlite_sequence SELECT 'messages_with_steps', seq FROM sqlite_sequence WHERE name = 'messages';
INSERT INTO messages_with_steps (
    seq, agent, harness, identity, id, conversation, role, text, at, workspace, user, captured_at, state, covered_chars,
    pruned, claimed_at
) SELECT
    seq, agent, harness, identity, id, conversation, role, text, at, workspace, user, captured_at, state, covered_chars,
    pruned, claimed_at
FROM messages;
DROP TABLE messages;
ALTER TABLE messages_with_steps RENAME TO messages;

CREATE INDEX messages_by_state ON messages (agent, state, at, seq);
CREATE INDEX messages_by_conversation ON messages (agent, conversation, at, seq);
CREATE INDEX messages_by_host_id ON messages (agent, id, at) WHERE harness <> 'claude-code';
CREATE INDEX messages_redated ON messages (agent) WHERE claimed_at IS NOT NULL;
