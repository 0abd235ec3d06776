-- Every copy of this home that Hilo has written, wherever it lies. Bytes, because a path need not be UTF-8.
CREATE TABLE backup_copies (
    path BLOB PRIMARY KEY
) WITHOUT ROWID;

-- The latest attempt at each step. The error of a daily backup stands from its start until its end.
CREATE TABLE backup_steps (
    step TEXT PRIMARY KEY CHECK (step IN ('daily', 'archive', 'command')),
    at TEXT NOT NULL,
    error TEXT
);
