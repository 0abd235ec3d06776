"""The changes in every tree that an agent may use, in outline: no note's text is read."""

from dataclasses import dataclass

from hilo.actions.history import log
from hilo.consolidate.runs import Run, saved_batches
from hilo.consolidate.runs.publish import AUTHOR
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.history import catalog
from hilo.memory.scopes import labelled, of_tree
from hilo.memory.view import View

_NAMED = 3


@dataclass(frozen=True)
class Outline:
    revision: int
    at: str
    author: str
    summary: str
    undone: bool
    notes: int
    first_notes: list[str]
    # The workspaces and users whose notes it changed, such as `workspaces/shop`.
    shared_trees: list[str]
    run: str | None


def listed(agent: Agent, limit: int, before: int | None = None) -> list[Outline]:
    """Newest first, hand edits included. The agent's own runs are left out, but not another's in a shared tree."""
    trees = [agent.tree, *agent.enrolments()]
    with database.connect(agent.home) as db:
        for tree in trees:
            revisions.note_hand_edits(agent.home, db, tree)
        found = catalog.newest_in(db, [it.id for it in trees], limit, before, except_by=(AUTHOR, agent.tree.id))
        return [_outline(db, it) for it in found]


def find(agent: Agent, target: str) -> Outline | Run:
    """A revision by its number, or one of the agent's runs."""
    view = view_of(agent, target)
    with database.connect(agent.home) as db:
        return _outline(db, found) if isinstance(found := log.find(db, view, target), int) else found


def view_of(agent: Agent, target: str) -> View:
    """A view on the tree whose log has the revision or run: the agent's own if it does, else a shared one."""
    holding = log.trees_of(agent.home, target)
    tree = next((it for it in (agent.tree, *agent.enrolments()) if it.id in holding), agent.tree)
    return View(agent).seeing([tree.id])


def other_owner(agent: Agent, target: str) -> str | None:
    """The other agent that made a revision in a tree which the two share. Only its view has all of that revision."""
    owner = log.agent_of(agent.home, target)
    is_shared = owner != agent.name and view_of(agent, target).tree.scope != "agent"
    return owner if is_shared and owner in agent.home.agent_names() else None


def _outline(db: Database, revision: int) -> Outline:
    made, batch = catalog.get(db, revision), saved_batches.of_revision(db, revision)
    sizes = catalog.notes_by_tree(db, revision)
    return Outline(
        revision,
        made.at,
        made.author,
        made.summary,
        made.undone,
        notes=sum(sizes.values()),
        first_notes=[labelled(of_tree(tree), path) for tree, path in catalog.first_notes(db, revision, _NAMED)],
        shared_trees=[tree for tree in sizes if of_tree(tree) != "agent"],
        run=batch.run if batch else None,
    )
