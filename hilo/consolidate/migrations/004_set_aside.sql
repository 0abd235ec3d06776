-- A batch of one conversation that a run passed over by itself. The batch's state is 'skipped'.
CREATE TABLE set_aside (
    batch TEXT PRIMARY KEY REFERENCES batches ON DELETE CASCADE,
    reason TEXT NOT NULL,
    -- Whether the model refused it. Any other failure may be the model's fault.
    declined INTEGER NOT NULL,
    dismissed INTEGER NOT NULL DEFAULT 0
);

-- When `resume_at` was worked out, so that a pause from a clock that has been set back can be told.
ALTER TABLE runs ADD COLUMN last_halt_at TEXT;
UPDATE runs SET last_halt_at = halted_at;
