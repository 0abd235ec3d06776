CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    excluded INTEGER NOT NULL DEFAULT 0,
    -- A merged project's row stays, so that what bears its id need not be rewritten.
    merged_into INTEGER REFERENCES projects (id),
    seen_at TEXT NOT NULL
);

-- The names that projects had before a rename, case-folded. Notes that were filed under one keep their label.
CREATE TABLE project_names (
    name TEXT PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects (id)
) WITHOUT ROWID;

-- Each folder where a project was seen, and what was there. The columns are those of `projects.sighting.Sighting`.
CREATE TABLE project_sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A digest of the folder, mark and remote, which still finds the row after a purge has changed its text.
    identity TEXT NOT NULL UNIQUE,
    project INTEGER NOT NULL REFERENCES projects (id),
    folder TEXT NOT NULL,
    in_home TEXT NOT NULL,
    mark TEXT NOT NULL,
    remote TEXT NOT NULL,
    first_commit TEXT NOT NULL,
    elsewhere INTEGER NOT NULL,
    seen_at TEXT NOT NULL
);

-- When a project or a folder was off the record. What was said then stays out after the exclusion has ended.
CREATE TABLE exclusions (
    project INTEGER REFERENCES projects (id),
    folder TEXT,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    CHECK ((project IS NULL) <> (folder IS NULL))
);

CREATE INDEX messages_by_project ON messages (agent, project, at) WHERE project IS NOT NULL;

-- While this has a row, messages up to that `seq` and handovers are from before projects, and wait for their label.
CREATE TABLE unlabelled (through INTEGER NOT NULL);
INSERT INTO unlabelled SELECT coalesce((SELECT max(seq) FROM messages), 0)
WHERE EXISTS (SELECT 1 FROM messages) OR EXISTS (SELECT 1 FROM handovers);
