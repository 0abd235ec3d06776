-- The workspace and user that a host's configuration gave a session's hooks. Its transcript does not hold them.
CREATE TABLE session_audiences (
    agent TEXT NOT NULL,
    conversation TEXT NOT NULL,
    at TEXT NOT NULL,
    workspace TEXT,
    user TEXT,
    PRIMARY KEY (agent, conversation, at)
) WITHOUT ROWID;
