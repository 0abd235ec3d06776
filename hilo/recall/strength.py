"""How much each note is used. Strength only breaks near ties in ranking, and nothing is deleted for want of it."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from hilo import clock
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memos
from hilo.memory.agent import Agent
from hilo.memory.scopes import labelled, of_tree
from hilo.memory.view import View

_MOST_FOR_READS = 0.02
_MOST_FOR_RECENCY = 0.005
_HALF_LIFE_DAYS = 7
_RECORD = (
    "INSERT INTO note_uses VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
    " SET shown = shown + excluded.shown, reads = reads + excluded.reads, last_at = excluded.last_at"
)


class Use(NamedTuple):
    label: str
    shown: int
    reads: int


def record_shown(db: Database, tree_id: str, paths: Iterable[str]) -> None:
    db.executemany(_RECORD, ((tree_id, path, 1, 0, clock.stamp()) for path in set(paths)))


def record_read(view: View, path: str) -> None:
    """Count that an agent opened this note. The count is not worth a long wait for a busy database."""
    with suppress(HiloError), database.connect(view.home, wait=1) as db:
        db.execute(_RECORD, (view.tree.id, path, 0, 1, clock.stamp()))


def uses(agent: Agent) -> list[Use]:
    """How often each existing note was shown and read, the most shown first."""
    found: list[Use] = []
    with database.connect(agent.home) as db:
        for tree in (agent.tree, *agent.enrolments()):
            notes = memos.listing(tree).notes
            rows = db.execute("SELECT path, shown, reads FROM note_uses WHERE tree = ? AND shown", (tree.id,))
            found += (Use(labelled(tree.scope, path), shown, reads) for path, shown, reads in rows if path in notes)
    return sorted(found, key=lambda use: (-use.shown, use.label))


def boosts_for(view: View) -> dict[str, float]:
    """The boosts of the view's notes, or none if the database is busy: a tie-breaker is not worth a wait."""
    with suppress(HiloError), database.connect(view.home, wait=0.05) as db:
        return boosts(db, *view.tree_ids)
    return {}


def boosts(db: Database, *tree_ids: str) -> dict[str, float]:
    """A factor for each note's score, by its label. Showings do not add up, or a first place would last for ever."""
    now = clock.now()

    def boost(reads: int, last_at: str) -> float:
        days = max(0, (now - datetime.fromisoformat(last_at)).days)
        return float(1 + _MOST_FOR_READS * reads / (reads + 2) + _MOST_FOR_RECENCY * 0.5 ** (days / _HALF_LIFE_DAYS))

    return {
        labelled(of_tree(tree), path): boost(reads, last_at)
        for tree in tree_ids
        for path, reads, last_at in db.execute("SELECT path, reads, last_at FROM note_uses WHERE tree = ?", (tree,))
    }


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM note_uses WHERE tree = ?", (f"agents/{agent}",))
