"""Handovers say where each conversation stands. A run stages them, and they go live when the whole run is saved."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace
from datetime import datetime, timedelta
from sqlite3 import Row

from hilo import clock
from hilo.consolidate.handover_text import first_open_item
from hilo.home.database import Database
from hilo.memory.changes import Cell
from hilo.memory.history import cells

_OVER_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class Handover:
    conversation: str
    workspace: str | None
    text: str
    closed: bool
    through: str
    # The speaker (`View.person`) and the workspace's tree, if the batch had them.
    user_tree: str | None = None
    workspace_tree: str | None = None
    # An id for `Projects.get`, or None if the conversation was held outside any project.
    project: int | None = None

    @classmethod
    def from_row(cls, row: Row) -> "Handover":
        return cls(row[0], row[1], row[2], bool(row[3]), *row[4 : len(fields(cls))])


COLUMNS = ", ".join(field.name for field in fields(Handover))


def latest(
    db: Database, agent: str, conversation: str, *, staged_too: bool = False, person: str | None = None
) -> Handover | None:
    """The conversation's newest handover. Where several people speak in it, each has a handover of their own."""
    row = db.execute(
        f"SELECT {COLUMNS} FROM handovers WHERE agent = ? AND conversation = ?"
        " AND (user_tree IS NULL OR user_tree = ?)"
        " AND (state = 'live' OR (? AND state = 'staged')) ORDER BY through DESC, id DESC LIMIT 1",
        (agent, conversation, person, staged_too),
    ).fetchone()
    return Handover.from_row(row) if row else None


def latest_text(db: Database, agent: str, conversation: str, person: str | None = None) -> str:
    """The handover that the conversation's next batch starts from, which may still be staged."""
    handover = latest(db, agent, conversation, staged_too=True, person=person)
    return handover.text if handover else ""


def open_for(db: Database, agent: str, person: str | None, workspace_tree: str | None) -> Iterator[Handover]:
    """The handovers with open work for exactly these readers, newest first. Staged ones count, as in `latest_text`."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM handovers AS it WHERE agent = :agent AND state <> 'withdrawn' AND NOT closed"
        " AND had_open_work AND user_tree IS :person AND workspace_tree IS :tree AND NOT EXISTS ("
        "  SELECT 1 FROM handovers WHERE agent = :agent AND conversation = it.conversation AND state <> 'withdrawn'"
        "  AND (through, id) > (it.through, it.id) AND (user_tree IS NULL OR user_tree = :person)"
        ") ORDER BY through DESC, id DESC",
        {"agent": agent, "person": person, "tree": workspace_tree},
    )
    return (Handover.from_row(row) for row in rows.fetchall() if first_open_item(row["text"]))


def add(db: Database, agent: str, handover: Handover, state: str, batch: str | None = None) -> None:
    row = (agent, batch, state, bool(first_open_item(handover.text)), *astuple(handover))
    slots = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO handovers (agent, batch, state, had_open_work, {COLUMNS}) VALUES ({slots})", row)


def redate(db: Database, agent: str, conversation: str, old: str, new: str) -> None:
    """Move a handover's time along with that of its last message, which has been corrected."""
    db.execute(
        "UPDATE handovers SET through = ? WHERE agent = ? AND conversation = ? AND through = ?",
        (new, agent, conversation, old),
    )


def unlabelled_folders(db: Database) -> list[str]:
    rows = db.execute("SELECT DISTINCT workspace FROM handovers WHERE project IS NULL AND workspace IS NOT NULL")
    return [folder for (folder,) in rows]


def label(db: Database, projects: Mapping[str, int | None]) -> None:
    """Give each handover that has no project that of its folder."""
    rows = db.execute("SELECT id, workspace FROM handovers WHERE project IS NULL").fetchall()
    labels = ((project, its_id) for its_id, folder in rows if (project := projects.get(folder)))
    db.executemany("UPDATE handovers SET project = ? WHERE id = ?", labels)


def any_ahead(db: Database, agent: str) -> bool:
    ahead = db.execute("SELECT 1 FROM handovers WHERE agent = ? AND through >= ?", (agent, clock.horizon()))
    return ahead.fetchone() is not None


def bring_back(db: Database, agent: str) -> None:
    """Move handovers dated in the future back, so that they keep their order and later messages outrank them."""
    db.execute(
        "UPDATE handovers SET through = coalesce("
        "   (SELECT max(through) FROM handovers AS other"
        "     WHERE agent = :agent AND conversation = handovers.conversation AND through < :horizon),"
        "   min(:now, coalesce((SELECT min(at) FROM messages"
        "     WHERE agent = :agent AND conversation = handovers.conversation), :now)))"
        " WHERE agent = :agent AND through >= :horizon",
        {"agent": agent, "horizon": clock.horizon(), "now": clock.stamp()},
    )


def stage(db: Database, agent: str, batch: str, handovers: list[Handover]) -> None:
    for handover in handovers:
        # Formation may have overtaken a paused nightly run. This handover builds on formation's, so it must not be
        # older.
        (formed_through,) = db.execute(
            "SELECT coalesce(max(through), '') FROM handovers JOIN batches ON batch = batches.id"
            " JOIN runs ON run = runs.id WHERE handovers.agent = ? AND conversation = ? AND kind = 'formation'"
            " AND runs.seq > (SELECT seq FROM runs JOIN batches ON run = runs.id WHERE batches.id = ?)",
            (agent, handover.conversation, batch),
        ).fetchone()
        add(db, agent, replace(handover, through=max(handover.through, formed_through)), "staged", batch)


def set_state_of_run(db: Database, run: str, state: str) -> None:
    """Change the state of a run's staged handovers. Any that an undo has withdrawn stay withdrawn."""
    db.execute(
        "UPDATE handovers SET state = ? WHERE state = 'staged' AND batch IN (SELECT id FROM batches WHERE run = ?)",
        (state, run),
    )


def forget_batch(db: Database, batch: str) -> None:
    db.execute("DELETE FROM handovers WHERE batch = ?", (batch,))


def count(db: Database, agent: str, conversation: str) -> int:
    """How many of the conversation's handovers have text, earlier and withdrawn ones too."""
    sql = "SELECT count(*) FROM handovers WHERE agent = ? AND conversation = ? AND text <> ''"
    return int(db.execute(sql, (agent, conversation)).fetchone()[0])


def drop(db: Database, agent: str, conversation: str) -> list[int]:
    """Delete all of a conversation's handovers, and return their ids."""
    rows = db.execute("DELETE FROM handovers WHERE agent = ? AND conversation = ? RETURNING id", (agent, conversation))
    return [number for (number,) in rows.fetchall()]


def is_by_a_run(db: Database, agent: str, handover: Handover) -> bool:
    """False for one that the owner or a session wrote."""
    sql = "SELECT batch FROM handovers WHERE agent = ? AND conversation = ? AND through = ? ORDER BY id DESC"
    return bool(db.execute(sql, (agent, handover.conversation, handover.through)).fetchone()[0])


def late_run(db: Database, agent: str, handover: Handover) -> str | None:
    """The kind of the run that wrote it, if the conversation was over by then, as imported history is."""
    run = db.execute(
        "SELECT kind, started_at FROM handovers LEFT JOIN batches ON batch = batches.id LEFT JOIN runs ON run = runs.id"
        " WHERE handovers.agent = ? AND conversation = ? AND through = ? ORDER BY handovers.id DESC",
        (agent, handover.conversation, handover.through),
    ).fetchone()
    if not (run and run["kind"]):
        return None
    quiet = datetime.fromisoformat(run["started_at"]) - datetime.fromisoformat(handover.through)
    return str(run["kind"]) if quiet >= _OVER_AFTER else None


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM handovers WHERE agent = ?", (agent,))


def withdrawal(db: Database, batch: str) -> list[Cell]:
    """The cells that withdraw a batch's handovers."""
    rows = db.execute("SELECT id, state FROM handovers WHERE batch = ?", (batch,))
    return [Cell("handovers", handover, "state", state, "withdrawn") for handover, state in rows]


def withdrawal_for(db: Database, messages: list[int]) -> list[Cell]:
    """The cells that withdraw the handovers that were written from any of these messages."""
    rows = db.execute(
        "SELECT DISTINCT handovers.id, handovers.state FROM messages JOIN batch_parts ON message = seq"
        " JOIN handovers ON handovers.batch = batch_parts.batch AND handovers.conversation = messages.conversation"
        " WHERE seq IN (SELECT value FROM json_each(?)) AND handovers.state = 'live'",
        (json.dumps(messages),),
    )
    return [Cell("handovers", handover, "state", state, "withdrawn") for handover, state in rows]


def texts(db: Database, agents: Sequence[str]) -> list[tuple[int, str]]:
    """The agents' handovers by id, earlier and withdrawn ones too: an undo can bring any of them back."""
    sql = "SELECT id, text FROM handovers WHERE agent IN (SELECT value FROM json_each(?))"
    return [(number, text) for number, text in db.execute(sql, (json.dumps(agents),))]


def last_id(db: Database) -> int | None:
    number: int | None = db.execute("SELECT max(id) FROM handovers").fetchone()[0]
    return number


def edits(db: Database, ids: Sequence[int], edit: Callable[[str], str]) -> list[Cell]:
    """The cells that edit these handovers."""
    sql = "SELECT id, text FROM handovers WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    rows = db.execute(sql, (json.dumps(ids),)).fetchall()
    return [Cell("handovers", number, "text", text, new) for number, text in rows if (new := edit(text)) != text]


def _earlier_state(db: Database, cell: Cell) -> int | str:
    """A handover that is restored takes its state from its run, which may have ended in the meantime."""
    run = db.execute(
        "SELECT runs.state FROM handovers JOIN batches ON batch = batches.id JOIN runs ON run = runs.id"
        " WHERE handovers.id = ?",
        (cell.row,),
    ).fetchone()
    by_run = {"open": "staged", "saved": "live", "rebuilt": "withdrawn"}
    return by_run[run[0]] if run and cell.before != "withdrawn" else cell.before


CELLS = cells.Rules(
    read="SELECT state, text FROM handovers WHERE id = ?",
    write={
        "state": "UPDATE handovers SET state = ? WHERE id = ?",
        "text": "UPDATE handovers SET text = ? WHERE id = ?",
    },
    earlier=_earlier_state,
)
