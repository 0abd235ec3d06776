-- Which agent `hilo connect` put in charge of a harness: in one project, or (NULL) everywhere else.
-- An ended row stays, so that what was said in its time never goes to another agent.
CREATE TABLE connected (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    harness TEXT NOT NULL,
    project TEXT,
    ended_at TEXT,
    -- The host's folder, where its variable had moved it. The daemon's environment may not say.
    moved_to TEXT,
    -- The source that `connect` added, and so the one that `disconnect` removes.
    source INTEGER
);

-- The host's sessions that `hilo chat` started. Those of one conversation follow each other.
CREATE TABLE chat_sessions (
    seq INTEGER PRIMARY KEY,
    session TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    conversation TEXT NOT NULL,
    folder TEXT NOT NULL,
    generation INTEGER NOT NULL
);
