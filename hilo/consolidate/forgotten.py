"""What the owner has had forgotten: kept from connections, and kept out of whatever Hilo writes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hilo.consolidate.phrases import MARK, Matcher
from hilo.home.database import Database
from hilo.memory.purged import Purged


@dataclass(frozen=True)
class Phrase:
    """With a path or a message, it is too short to mean the same anywhere else."""

    text: str
    path: str | None = None
    message: int | None = None


class Forgotten:
    def __init__(self, phrases: Sequence[Phrase], newest: int = 0) -> None:
        self.phrases, self.newest = phrases, newest

    @classmethod
    def load(cls, db: Database, *tree_ids: str, after: int = 0, aside_from: int = 0) -> "Forgotten":
        rows = db.execute(
            "SELECT id, text, path, message FROM forgettings JOIN forgotten_phrases ON forgetting = id"
            " WHERE tree IN (SELECT value FROM json_each(?)) AND active AND id > ? AND id <> ?",
            (json.dumps(tree_ids), after, aside_from),
        ).fetchall()
        return cls([Phrase(*row[1:]) for row in rows], max((row[0] for row in rows), default=0))

    @classmethod
    def only(cls, db: Database, forgetting: int) -> "Forgotten":
        rows = db.execute("SELECT text, path, message FROM forgotten_phrases WHERE forgetting = ?", (forgetting,))
        return cls([Phrase(*row) for row in rows], forgetting)

    def __bool__(self) -> bool:
        return bool(self.phrases)

    def masked(self, text: str, message: int | None = None, start: int = 0, stop: int | None = None) -> str:
        """`text[start:stop]` with marks in place of forgotten words, also of those that lie across its ends."""
        stop = len(text) if stop is None else stop
        own = [it.text for it in self.phrases if it.message is not None and it.message == message]
        matcher = Matcher([*self._general, *own]) if own else self._matcher
        pieces = []
        for first, last in matcher.masked_spans(text) if self else ():
            if start < last and first < stop:
                pieces += [text[start:first], MARK]
                start = last
        return "".join([*pieces, text[start:stop]])

    def cut(self, text: str, path: str | None = None, present: str | None = None) -> str:
        """A note, or with no path a handover, without forgotten sentences. Those in `present` are a person's own."""
        if not self:
            return text
        own = [it.text for it in self.phrases if it.path and path in (None, it.path)]
        matcher, held = Matcher(self._general, own) if own else self._matcher, " ".join((present or "").split())
        return matcher.cut(text, lambda sentence: " ".join(sentence.split()) in held)[0]

    @cached_property
    def _general(self) -> list[str]:
        return [it.text for it in self.phrases if it.path is None and it.message is None]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._general)


def mask_forgotten(db: Database, tree_id: str, text: str, message: int | None = None, start: int = 0) -> str:
    """A stored message from `start` on, as an agent may be shown it. `message` is its `seq`."""
    return Forgotten.load(db, tree_id).masked(text, message, start)


def cleared_handover(db: Database, tree_ids: Sequence[str], text: str) -> str:
    """A new handover without forgotten sentences or purged text."""
    return Forgotten.load(db, *tree_ids).cut(Purged.load(db).scrub(text))
