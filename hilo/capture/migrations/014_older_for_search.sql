-- With 1, what is older than `since` is stored too, for search. It is `skipped` from the start, so no run reads it.
ALTER TABLE sources ADD COLUMN keeps_older INTEGER NOT NULL DEFAULT 0;
