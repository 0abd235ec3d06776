-- The shared trees of all of a batch's messages.
ALTER TABLE batches ADD COLUMN workspace_tree TEXT;
ALTER TABLE batches ADD COLUMN user_tree TEXT;
-- A handover is shown only to sessions with the user and the workspace that it was written for.
ALTER TABLE handovers ADD COLUMN workspace_tree TEXT;
ALTER TABLE handovers ADD COLUMN user_tree TEXT;

-- A prompt that was judged worth saving. It finds its message once that is captured.
CREATE TABLE marks (
    agent TEXT NOT NULL,
    conversation TEXT NOT NULL,
    at TEXT NOT NULL,
    scope TEXT NOT NULL,
    message INTEGER,
    PRIMARY KEY (agent, conversation, at)
) WITHOUT ROWID;
CREATE INDEX marks_by_message ON marks (message);

CREATE TABLE formation_states (
    agent TEXT PRIMARY KEY,
    started_at TEXT,
    -- Why the decision model's latest calls gave no answer, and how many in a row.
    error TEXT,
    errors INTEGER NOT NULL DEFAULT 0
);
