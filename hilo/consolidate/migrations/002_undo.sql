ALTER TABLE batches ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
-- The newest forgetting that was masked when the batch was last handed to a connection.
ALTER TABLE batches ADD COLUMN masked_through INTEGER NOT NULL DEFAULT 0;
CREATE INDEX batches_by_revision ON batches (revision);
