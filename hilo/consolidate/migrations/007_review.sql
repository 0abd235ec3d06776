-- `schedule` or `owner`. Unlike `scheduled`, it stays when the other one resumes the run.
ALTER TABLE runs ADD COLUMN started_by TEXT;
-- An upkeep run recorded no starter, and followed the run before it.
UPDATE runs SET started_by = iif(
    (SELECT scheduled FROM runs AS it WHERE agent = runs.agent AND seq <= runs.seq AND kind <> 'upkeep' ORDER BY seq DESC),
    'schedule', 'owner'
);

CREATE TABLE review_marks (
    agent TEXT NOT NULL,
    mark TEXT NOT NULL,
    finding TEXT NOT NULL,
    PRIMARY KEY (agent, mark, finding)
) WITHOUT ROWID;
