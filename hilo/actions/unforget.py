"""Listing what is forgotten, and restoring it."""

from dataclasses import dataclass

from hilo.actions import log, reversal
from hilo.actions.log import NoteChange
from hilo.consolidate.forgotten import Forgotten
from hilo.errors import HiloError
from hilo.home import database
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import UNFORGET, Draft


@dataclass(frozen=True)
class ForgottenEntry:
    id: int
    at: str
    revision: int
    summary: str
    notes: list[str]
    phrases: list[str]


@dataclass(frozen=True)
class Restoring:
    id: int
    revision: int
    notes: list[NoteChange]
    handovers: int
    warnings: list[str]


def list_forgotten(agent: Agent) -> list[ForgottenEntry]:
    """Newest first."""
    with database.connect(agent.home) as db:
        revisions.recover(agent.home, db, [agent.tree.id])
        rows = db.execute("SELECT id, revision FROM forgettings WHERE tree = ? AND active", (agent.tree.id,)).fetchall()
        entries = []
        for number, revision in sorted(map(tuple, rows), reverse=True):
            made, said = log.entry(db, revision), [it.text for it in Forgotten.only(db, number).phrases]
            notes = [note.path for note in made.notes]
            entries.append(ForgottenEntry(number, made.at, revision, made.summary, notes, list(dict.fromkeys(said))))
        return entries


def unforget(agent: Agent, number: int | None = None) -> Restoring:
    """That forgetting, or the newest. What another one also covers stays out."""
    with database.connect(agent.home) as db, reversal.up_to_date(db, agent) as trees:
        row = db.execute(
            "SELECT id, revision FROM forgettings WHERE tree = ? AND active AND id = coalesce(?, id) ORDER BY id DESC",
            (agent.tree.id, number),
        ).fetchall()
        if not row:
            what = "nothing" if number is None else f"nothing under the id {number}"
            raise HiloError(f"{agent.name} has forgotten {what}.", "See `hilo forget --list`.")
        found, taken = row[0]
        others = Forgotten.load(db, agent.tree.id, aside_from=found)
        result = reversal.reverse(db, agent.tree, [taken], others, insist=True)
        if result.conflicts:
            raise HiloError(" ".join(result.conflicts), "Nothing was changed.")
        summary = f"Restored what revision {taken} forgot."
        draft = Draft(UNFORGET, summary, result.changes, cells=result.cells, owner=agent.tree.id)
        revision = revisions.commit(db, trees, draft)
    handovers = sum(cell.table == "handovers" for cell in result.cells)
    return Restoring(found, revision, [log.described(it) for it in result.changes], handovers, result.warnings)
