-- Which lines of the profile a session has been given, and by which hook: a part of its start, or a prompt.
CREATE TABLE shown_profiles (
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    step TEXT NOT NULL,
    -- One for each line, with spaces between.
    digest TEXT NOT NULL,
    last_at TEXT NOT NULL,
    PRIMARY KEY (agent, session, step)
) WITHOUT ROWID;
