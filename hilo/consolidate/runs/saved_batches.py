"""The batches that runs have saved, as history shows them and as an undo takes them back."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hilo.consolidate import handovers, runs
from hilo.home.database import Database
from hilo.memory.changes import Cell


@dataclass(frozen=True)
class SavedBatch:
    id: str
    run: str
    position: str
    summary: str
    revision: int | None  # None if it changed no note
    connection: str | None
    model: str | None
    undone: bool
    warnings: list[tuple[str, str]]  # each with the name of its check


def of_revision(db: Database, revision: int) -> SavedBatch | None:
    return next(_where(db, "revision = ?", revision), None)


def of_run(db: Database, run: str) -> list[SavedBatch]:
    return list(_where(db, "run = ? AND state = 'verified' ORDER BY position", run))


def newest_run(db: Database, agent: str) -> runs.Run | None:
    """The agent's newest run with a batch left to undo."""
    row = db.execute(
        "SELECT id FROM runs WHERE agent = ? AND EXISTS (SELECT 1 FROM batches"
        " WHERE run = runs.id AND state = 'verified' AND NOT undone AND (kind NOT IN (?, ?) OR revision"
        " OR EXISTS (SELECT 1 FROM handovers WHERE batch = batches.id)))"
        " ORDER BY seq DESC LIMIT 1",
        (agent, *runs.WITHOUT_MESSAGES),
    ).fetchone()
    return runs.get(db, row[0]) if row else None


def withdrawal(db: Database, batch: SavedBatch) -> list[Cell]:
    """The cells that mark a batch undone and withdraw its handovers."""
    return [Cell("batches", batch.id, "undone", 0, 1), *handovers.withdrawal(db, batch.id)]


def requeueing(db: Database, batches: Sequence[SavedBatch]) -> Iterator[Cell]:
    """The cells that have these batches' messages read again. Pruned ones, and those in an open run, are left."""
    messages = db.execute(
        "SELECT seq, state, covered_chars, min(iif(reference = '', start, 0)) FROM batch_parts"
        f" JOIN messages ON seq = message WHERE batch IN ({', '.join('?' * len(batches))})"
        " AND state <> 'frozen' AND pruned IS NULL GROUP BY seq",
        [batch.id for batch in batches],
    )
    for message, state, covered, start in messages.fetchall():
        if start < covered:
            yield Cell("messages", message, "state", state, "pending")
            yield Cell("messages", message, "covered_chars", covered, start)


def _where(db: Database, condition: str, value: int | str) -> Iterator[SavedBatch]:
    for row in db.execute(f"SELECT * FROM batches WHERE {condition}", (value,)).fetchall():
        yield SavedBatch(
            id=row["id"],
            run=row["run"],
            position=row["position"],
            summary=row["summary"],
            revision=row["revision"],
            connection=row["connection"],
            model=row["model"],
            undone=bool(row["undone"]),
            warnings=[(it["check"], it["detail"]) for it in json.loads(row["findings"])],
        )
