"""Handovers: where each conversation stands. A run stages them, and they go live when all of it has succeeded."""

from dataclasses import astuple, dataclass

from hilo.home.database import Database


@dataclass(frozen=True)
class Handover:
    conversation: str
    workspace: str | None
    text: str
    closed: bool
    through: str
    # The tree of the one user whose sessions may see it.
    user_tree: str | None = None


def latest(db: Database, agent: str, conversation: str, *, staged_too: bool = False) -> Handover | None:
    row = db.execute(
        "SELECT conversation, workspace, text, closed, through, user_tree FROM handovers"
        " WHERE agent = ? AND conversation = ? AND (state = 'live' OR (? AND state = 'staged'))"
        " ORDER BY through DESC, id DESC LIMIT 1",
        (agent, conversation, staged_too),
    ).fetchone()
    return Handover(row[0], row[1], row[2], bool(row[3]), *row[4:]) if row else None


def latest_text(db: Database, agent: str, conversation: str) -> str:
    """What the next batch of this conversation starts from."""
    handover = latest(db, agent, conversation, staged_too=True)
    return handover.text if handover else ""


def stage(db: Database, agent: str, batch: str, handovers: list[Handover]) -> None:
    db.executemany(
        "INSERT INTO handovers (agent, conversation, workspace, text, closed, through, user_tree, batch, state)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'staged')",
        ((agent, *astuple(it), batch) for it in handovers),
    )


def set_state_of_run(db: Database, run: str, state: str) -> None:
    """Those that an undo has withdrawn stay so."""
    db.execute(
        "UPDATE handovers SET state = ? WHERE state = 'staged' AND batch IN (SELECT id FROM batches WHERE run = ?)",
        (state, run),
    )
