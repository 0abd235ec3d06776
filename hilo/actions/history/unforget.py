"""Listing what is forgotten, and restoring it."""

from dataclasses import dataclass

from hilo.actions.history import log
from hilo.actions.history.log import NoteChange
from hilo.actions.notes.references import GoneError, locate
from hilo.errors import HiloError
from hilo.home import database
from hilo.memory import reversal, revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import UNFORGET, Draft
from hilo.memory.forgotten import Forgotten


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
    """In all the trees that the agent sees, newest first."""
    with database.connect(agent.home) as db:
        revisions.recover(agent.home, db, agent.tree_ids)
        active = "SELECT id, revision FROM forgettings WHERE tree = ? AND active"
        rows = [row for tree in agent.tree_ids for row in db.execute(active, (tree,)).fetchall()]
        entries = []
        for number, revision in sorted(map(tuple, rows), reverse=True):
            made, said = log.entry(db, revision), [it.text for it in Forgotten.only(db, number).phrases]
            notes = [note.label for note in made.notes]
            entries.append(ForgottenEntry(number, made.at, revision, made.summary, notes, list(dict.fromkeys(said))))
        return entries


def unforget(agent: Agent, number: int | None = None) -> Restoring:
    """That forgetting, or the newest. What another one also covers stays out."""
    agent = _within_its_tree(agent, number)
    with database.connect(agent.home) as db, reversal.up_to_date(db, agent) as trees:
        row = db.execute(
            "SELECT id, revision FROM forgettings WHERE tree = ? AND active AND id = coalesce(?, id) ORDER BY id DESC",
            (agent.tree.id, number),
        ).fetchall()
        if not row:
            what = "nothing" if number is None else f"nothing under the id {number}"
            raise HiloError(f"{agent.name} has forgotten {what}.", "See `hilo forget --list`.")
        found, taken = row[0]
        result = reversal.reverse(db, trees, [taken], aside_from=found, insist=True)
        if result.conflicts:
            raise HiloError(" ".join(result.conflicts), "Nothing was changed.")
        summary = f"Restored what revision {taken} forgot."
        draft = Draft(UNFORGET, summary, result.changes, cells=result.cells, owner=agent.tree.id)
        revision = revisions.commit(db, trees, draft)
    handovers = sum(cell.table == "handovers" for cell in result.cells)
    return Restoring(found, revision, [log.described(it) for it in result.changes], handovers, result.warnings)


def forgetting_of(agent: Agent, memory_id: str) -> int:
    try:
        locate(agent, memory_id)
    except GoneError as gone:
        if gone.forgetting:
            return gone.forgetting
        raise
    raise HiloError(f"{memory_id} is not forgotten.", f"`hilo read {memory_id}` shows it.")


def _within_its_tree(agent: Agent, number: int | None) -> Agent:
    """A number is one across the node, so it needs no folder or user to find its tree."""
    trees = agent.tree_ids if number is None else [it.id for it in (agent.own_tree, *agent.enrolments())]
    with database.connect(agent.home) as db:
        active = db.execute(
            "SELECT tree FROM forgettings WHERE active AND id = coalesce(?, id) ORDER BY id DESC", (number,)
        )
        return agent.seeing([next((tree for (tree,) in active.fetchall() if tree in trees), agent.tree.id)])
