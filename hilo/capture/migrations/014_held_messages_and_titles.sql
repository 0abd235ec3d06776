-- A held message is for `hilo backfill` alone. While it waits its state is 'skipped', so nothing else counts or takes it.
ALTER TABLE messages ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0;
CREATE INDEX held_messages ON messages (agent, at, seq) WHERE is_held;
-- What was said before this time is stored as held.
ALTER TABLE sources ADD COLUMN hold_before TEXT;

-- The host's title for a conversation. It stands on the first message, and so is masked, purged and removed with that.
ALTER TABLE messages ADD COLUMN title TEXT;
CREATE INDEX titled_messages ON messages (agent, conversation) WHERE title IS NOT NULL;
