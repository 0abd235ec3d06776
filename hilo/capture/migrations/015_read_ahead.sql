-- Which transcript gave which messages, while a large capture reads newest first. Its end empties the table.
CREATE TABLE read_ahead (
    first_seq INTEGER PRIMARY KEY,
    last_seq INTEGER NOT NULL,
    source INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    transcript BLOB NOT NULL
);
