-- The time that the host gave, where that lay in the future and `at` is Hilo's estimate.
ALTER TABLE messages ADD COLUMN claimed_at TEXT;
CREATE INDEX messages_redated ON messages (agent) WHERE claimed_at IS NOT NULL;
