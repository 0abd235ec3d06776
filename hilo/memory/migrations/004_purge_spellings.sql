-- Both are NULL for an earlier purge, whose text is gone.
-- A few bits of a digest of the text's first bytes, so that one pass over a message serves every purge.
ALTER TABLE purges ADD COLUMN anchor INTEGER;
-- Salted digests, one after another, that tell the text from other words with the same letters.
ALTER TABLE purges ADD COLUMN spellings BLOB;
