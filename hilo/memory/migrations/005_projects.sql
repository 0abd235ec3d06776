CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    excluded INTEGER NOT NULL DEFAULT 0,
    -- A merged project's row stays, so that what bears its id need not be rewritten.
    merged_into INTEGER REFERENCES projects (id),
    seen_at TEXT NOT NULL
);

-- Every name that a project has had, case-folded. Notes that were filed under an earlier one keep their label.
CREATE TABLE project_names (
    name TEXT PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects (id)
) WITHOUT ROWID;

CREATE TABLE project_folders (
    folder TEXT PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects (id)
) WITHOUT ROWID;
