CREATE TABLE messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    harness TEXT NOT NULL,
    -- What makes a message the same one in a fork, a resume or a rewritten file.
    identity TEXT NOT NULL,
    -- The host's own id, which batches show and claims cite.
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('user', 'assistant')),
    text TEXT NOT NULL,
    at TEXT NOT NULL,
    workspace TEXT,
    user TEXT,
    captured_at TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'frozen', 'covered', 'skipped')),
    -- A message too long for one run is covered a piece at a time.
    covered_chars INTEGER NOT NULL DEFAULT 0,
    UNIQUE (agent, harness, identity)
);
CREATE INDEX messages_by_state ON messages (agent, state, at, seq);
CREATE INDEX messages_by_conversation ON messages (agent, conversation, at, seq);
