"""Making moves, a chunk to a revision, each with the links that it mends."""

from dataclasses import dataclass

from hilo.home.database import Database
from hilo.memory import reversal, revisions
from hilo.memory.changes import CLASSIFY, Draft
from hilo.memory.history.ledger import readable_notes
from hilo.memory.moves import Mover
from hilo.memory.purged import Purged
from hilo.memory.view import View
from hilo.search.domain_fit import Subject
from hilo.text.display import count

CHUNK = 200


@dataclass(frozen=True)
class Move:
    path: str
    to: str


class Filing:
    """Collects moves, and makes them a chunk at a time. A dry run makes them in its own copy of the notes."""

    def __init__(self, db: Database, view: View, notes: dict[str, str], dry_run: bool) -> None:
        self._db, self._view, self._notes, self._dry_run = db, view, dict(notes), dry_run
        self._mover = Mover(view.tree, notes, Purged.load(db))
        self._wanted: dict[str, tuple[str, Subject]] = {}
        self._waiting: list[str] = []
        self.moved: list[Move] = []
        self.refused: dict[str, str] = {}
        self.revisions: list[int] = []
        self.links_mended = 0

    def add(self, path: str, domain: str, subject: Subject) -> None:
        self._wanted[path] = f"{domain}/{path.rpartition('/')[2]}", subject
        self._waiting.append(path)
        if len(self._waiting) == CHUNK:
            self._flush()

    def finish(self) -> None:
        self._flush()
        moved = 0
        # A name that was taken may be free now, and the next run must find nothing to do.
        while moved < (moved := len(self.moved)):
            for path in list(self.refused):
                self.add(path, self._wanted[path][0].partition("/")[0], self._wanted[path][1])
            self._flush()

    def _flush(self) -> None:
        if self._waiting and self._dry_run:
            self._plan()
        elif self._waiting:
            with reversal.up_to_date(self._db, self._view) as trees:
                self._notes = readable_notes(self._db, self._view.tree)[0]
                if (draft := self._plan()).changes:
                    self.revisions.append(revisions.commit(self._db, trees, draft))
        self._waiting = []

    def _plan(self) -> Draft:
        wanted = {}
        for path in self._waiting:
            new, subject = self._wanted[path]
            if path in self._notes and Subject.of(path, self._notes[path]) == subject:
                wanted[path] = new
            else:
                self.refused[path] = "It was changed in the meantime. Run this again."
        plan = self._mover.plan(self._notes, wanted)
        self.refused = {path: why for path, why in (self.refused | plan.refused).items() if path not in plan.moves}
        self.moved += [Move(*move) for move in plan.moves.items()]
        self.links_mended += plan.links_mended
        changed = self._notes | {change.path: change.after for change in plan.changes}
        self._notes = {path: text for path, text in changed.items() if text is not None}
        summary = f"Filed {count(len(plan.moves), 'note')} and mended {count(plan.links_mended, 'link')}."
        return Draft(CLASSIFY, summary, plan.changes, owner=self._view.agent.tree.id)
