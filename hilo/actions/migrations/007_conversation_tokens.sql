-- Whether the token may read conversations. No earlier token may.
ALTER TABLE computers ADD COLUMN conversations INTEGER NOT NULL DEFAULT 0;
