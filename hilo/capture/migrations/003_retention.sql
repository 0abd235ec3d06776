-- The digest of a text that retention has dropped. The row stays, or a reread would store the message again.
ALTER TABLE messages ADD COLUMN pruned TEXT;
