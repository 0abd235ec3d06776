INSERT INTO failures (subject, at, error, passing, times)
SELECT '@decide ' || agent, coalesce(started_at, ''), error, 0, errors FROM formation_states WHERE error IS NOT NULL;

-- Made anew, because some versions of SQLite cannot drop a last column that follows a comment.
ALTER TABLE formation_states RENAME TO old_formation_states;
CREATE TABLE formation_states (
    agent TEXT PRIMARY KEY,
    started_at TEXT
);
INSERT INTO formation_states SELECT agent, started_at FROM old_formation_states;
DROP TABLE old_formation_states;
