-- How many times in a row, for the subjects that are counted.
ALTER TABLE failures ADD COLUMN times INTEGER NOT NULL DEFAULT 1;

INSERT INTO failures (subject, at, error, passing) SELECT '@index ' || agent, at, error, 0 FROM index_failures;
DROP TABLE index_failures;

-- A daily backup counts as failed from its start until its end, so that failure is a passing one.
INSERT INTO failures (subject, at, error, passing)
SELECT '@backup ' || step, at, error, step = 'daily' FROM backup_steps WHERE error IS NOT NULL;
-- One row: when the daemon last began a daily backup, or an empty string.
CREATE TABLE daily_backup (attempted_at TEXT NOT NULL);
INSERT INTO daily_backup SELECT coalesce(max(at), '') FROM backup_steps WHERE step = 'daily';
DROP TABLE backup_steps;

INSERT INTO failures (subject, at, error, passing)
SELECT '@delivery', coalesce(tried_at, ''), error, 0 FROM outbox WHERE error IS NOT NULL ORDER BY entry DESC LIMIT 1;
ALTER TABLE outbox DROP COLUMN error;
