-- Conversations that the owner took off the record. Capture keeps out what is said in one up to `through`, or for good
-- where that is NULL.
CREATE TABLE removed_conversations (
    agent TEXT NOT NULL,
    conversation TEXT NOT NULL,
    removed_at TEXT NOT NULL,
    through TEXT,
    PRIMARY KEY (agent, conversation)
) WITHOUT ROWID;
