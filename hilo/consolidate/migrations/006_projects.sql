-- The id of a row of `projects`, or NULL for what is general.
ALTER TABLE handovers ADD COLUMN project INTEGER;
