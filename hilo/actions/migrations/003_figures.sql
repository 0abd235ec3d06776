-- The size of an agent's own tree at the last nightly or manual start of each of its days.
CREATE TABLE figures (
    agent TEXT NOT NULL,
    day TEXT NOT NULL,
    notes INTEGER NOT NULL,
    lessons INTEGER NOT NULL,
    links INTEGER NOT NULL,
    PRIMARY KEY (agent, day)
) WITHOUT ROWID;
