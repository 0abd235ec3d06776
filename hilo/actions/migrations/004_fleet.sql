-- On the main node. A token is kept only as its digest.
CREATE TABLE computers (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    digest TEXT NOT NULL UNIQUE,
    added_at TEXT NOT NULL,
    revoked_at TEXT,
    seen_at TEXT,
    -- JSON: its own problems, as of its last status.
    problems TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE computer_agents (
    computer TEXT NOT NULL COLLATE NOCASE REFERENCES computers ON DELETE CASCADE,
    agent TEXT NOT NULL,
    -- A client uses an agent of this node. An owner has the agent, and sends only its status.
    role TEXT NOT NULL CHECK (role IN ('client', 'owner')),
    segment INTEGER NOT NULL DEFAULT 0,
    status TEXT,
    -- When its last status, or a client's last segment, came.
    status_at TEXT,
    PRIMARY KEY (computer, agent)
);
CREATE UNIQUE INDEX one_owner ON computer_agents (agent COLLATE NOCASE) WHERE role = 'owner';

-- An operation for an agent's owner. Both sides keep the row; `computer` is NULL on the side that does the work.
CREATE TABLE orders (
    id TEXT PRIMARY KEY,
    computer TEXT,
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    run TEXT,
    batches INTEGER,
    at TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('queued', 'taken', 'done', 'failed')),
    result TEXT
);

CREATE TABLE embedding_calls (
    at TEXT NOT NULL,
    tokens INTEGER NOT NULL
);

-- On a joined computer: the last segment that the main node has confirmed.
CREATE TABLE sent_segments (
    agent TEXT PRIMARY KEY,
    segment INTEGER NOT NULL
);

-- What has been failing in the background, and since when.
CREATE TABLE failures (
    subject TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    error TEXT NOT NULL,
    -- Whether waiting may mend it.
    passing INTEGER NOT NULL
);
