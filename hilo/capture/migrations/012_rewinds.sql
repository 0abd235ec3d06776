-- Messages that their hosts took back. A row also keeps a copy in another transcript from being stored.
CREATE TABLE rewound (
    agent TEXT NOT NULL,
    harness TEXT NOT NULL,
    identity TEXT NOT NULL,
    at TEXT NOT NULL,
    -- The stored message, until the lines that rest on it are taken out or, on a client, the main node is told.
    unsettled INTEGER,
    PRIMARY KEY (agent, harness, identity, at)
) WITHOUT ROWID;
CREATE INDEX rewound_unsettled ON rewound (agent) WHERE unsettled IS NOT NULL;

-- What the owner has yet to be told about an upgrade.
CREATE TABLE upgrade_notices (name TEXT PRIMARY KEY);
-- Recall's tables are made after capture's, so only a home that was already in use has them now.
INSERT INTO upgrade_notices SELECT 'steps' FROM sqlite_master WHERE name = 'recall_sessions';
