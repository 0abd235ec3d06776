-- One row. `refused` is the fingerprint of a release that failed its health check, which the daemon does not try again.
CREATE TABLE updates (
    next_check TEXT,
    refused TEXT,
    refusal TEXT
);
INSERT INTO updates DEFAULT VALUES;
