CREATE TABLE runs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'saved', 'rebuilt')),
    -- Frozen with the messages, so that a later change of settings does not change what a batch says.
    timezone TEXT NOT NULL,
    batch_chars INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    finished_at TEXT,
    -- Whether its latest start was the daemon's.
    scheduled INTEGER NOT NULL DEFAULT 0,
    renewed INTEGER NOT NULL DEFAULT 0,
    -- Why an open run stands still, since when, and how many starts in a row ended that way.
    halt TEXT,
    halt_reason TEXT,
    halted_at TEXT,
    halts INTEGER NOT NULL DEFAULT 0,
    resume_at TEXT
);
CREATE UNIQUE INDEX one_open_run ON runs (agent, kind) WHERE state = 'open';
CREATE INDEX runs_by_agent ON runs (agent, seq);

CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    -- Sorts as text: 0003 splits into 0003a and 0003b.
    position TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'verified', 'skipped')),
    attempts INTEGER NOT NULL DEFAULT 0,
    connection TEXT,
    model TEXT,
    summary TEXT NOT NULL DEFAULT '',
    -- JSON: what the verifier found in the last attempt.
    findings TEXT NOT NULL DEFAULT '[]',
    -- JSON: work stopped only for lost lines, which the owner may accept.
    proposal TEXT,
    revision INTEGER
);
CREATE INDEX batches_by_run ON batches (run, position);

CREATE TABLE batch_parts (
    batch TEXT NOT NULL REFERENCES batches ON DELETE CASCADE,
    message INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    -- The whole message's length: SQLite's length() stops at a NUL.
    chars INTEGER NOT NULL,
    -- Stands for the text before `start` when that is a repeated instruction.
    reference TEXT NOT NULL
);
CREATE INDEX batch_parts_by_batch ON batch_parts (batch);
CREATE INDEX batch_parts_by_message ON batch_parts (message);

CREATE TABLE handovers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    conversation TEXT NOT NULL,
    workspace TEXT,
    text TEXT NOT NULL,
    closed INTEGER NOT NULL,
    -- The time of the last message that it covers; redoing old messages must not displace a later handover.
    through TEXT NOT NULL,
    batch TEXT REFERENCES batches ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN ('staged', 'live', 'withdrawn'))
);
CREATE INDEX handovers_by_conversation ON handovers (agent, conversation, through);
CREATE INDEX handovers_by_batch ON handovers (batch);

-- The first message that carried each long instruction.
CREATE TABLE wrappers (
    agent TEXT NOT NULL,
    digest TEXT NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (agent, digest)
);

CREATE TABLE last_starts (
    agent TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    error TEXT
);

-- A call is entered with an estimate before it is made, so that a crash cannot hide what it cost.
CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    run TEXT NOT NULL,
    batch TEXT NOT NULL,
    at TEXT NOT NULL,
    connection TEXT NOT NULL,
    model TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('reserved', 'answered', 'failed')),
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL DEFAULT 0,
    cache_write INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER GENERATED ALWAYS AS (input + output + cache_read + cache_write),
    dollars REAL
);
CREATE INDEX model_calls_by_time ON model_calls (at);
CREATE INDEX model_calls_by_run ON model_calls (run);
