"""Forgotten phrases, and keeping them out of what a model reads and what Hilo writes."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Self

from hilo.home.database import Database
from hilo.memory.history import trails
from hilo.memory.phrases import MARK, Matcher, Phrase
from hilo.text.sentences import Span


class _Phrases:
    """Phrases grouped by where they apply. `_parsed` caches these, since a run needs them for every batch."""

    def __init__(self, phrases: Sequence[Phrase], notes: Mapping[int, tuple[str, int]]) -> None:
        self.all, self.newest = phrases, max((it.forgetting for it in phrases), default=0)
        self.of_text = defaultdict[str, list[Phrase]](list)
        self.of_message = defaultdict[int | None, list[str]](list)
        self.of_note = defaultdict[trails.Start, list[str]](list)
        for it in phrases:
            self.of_text[it.text].append(it)
            if it.path:
                tree, revision = notes.get(it.forgetting, ("", 0))
                self.of_note[tree, it.path, revision].append(it.text)
            elif it.message is not None:
                self.of_message[it.message].append(it.text)

    @cached_property
    def anywhere(self) -> Matcher:
        return Matcher(it.text for it in self.all if it.path is None and it.message is None)

    @cached_property
    def outside_notes(self) -> Matcher:
        return Matcher((), (it.text for it in self.all if it.path), self.anywhere)


class Forgotten:
    """The phrases in force in some trees, ready to be masked in messages and cut from notes."""

    def __init__(
        self,
        phrases: Sequence[Phrase] | _Phrases,
        paths_of: Callable[[Iterable[trails.Start]], Mapping[trails.Start, list[str]]] = lambda notes: {},
    ) -> None:
        self._sorted = phrases if isinstance(phrases, _Phrases) else _Phrases(phrases, {})
        self._paths_of = paths_of
        self.phrases, self.newest = self._sorted.all, self._sorted.newest

    @classmethod
    def load(
        cls, db: Database, *tree_ids: str, after: int = 0, aside_from: int = 0, former_paths: bool = False
    ) -> Self:
        """Load the forgettings numbered above `after`, except `aside_from`.

        A note's phrases follow the note when it moves. `former_paths` applies them to its earlier paths too, for
        text that comes out of history.
        """
        (stored,) = db.execute(
            "SELECT json_group_array(json_array(text, path, message, id, tree, revision))"
            " FROM forgettings JOIN forgotten_phrases ON forgetting = id"
            " WHERE tree IN (SELECT value FROM json_each(?)) AND active AND id > ? AND id <> ?",
            (json.dumps(tree_ids), after, aside_from),
        ).fetchone()

        def paths_of(notes: Iterable[trails.Start]) -> dict[trails.Start, list[str]]:
            if former_paths:
                return trails.every_path(db, notes)
            return {note: trail[-1:] for note, trail in trails.trails(db, notes).items()}

        return cls(_parsed(stored), paths_of)

    def __bool__(self) -> bool:
        return bool(self.phrases)

    def masked(self, text: str, message: int | None = None, start: int = 0, stop: int | None = None) -> str:
        """`text[start:stop]` with forgotten words masked, including a phrase that crosses either end."""
        stop = len(text) if stop is None else stop
        pieces = []
        for first, last in self.hidden_spans(text, message) if self else ():
            if start < last and first < stop:
                pieces += [text[start:first], MARK]
                start = last
        return "".join([*pieces, text[start:stop]])

    def hidden_spans(self, text: str, message: int | None) -> list[Span]:
        return self._in_message(message).masked_spans(text)

    def forgettings_in(self, text: str, message: int, start: int, stop: int) -> Iterator[int]:
        """The numbers of the forgettings whose words stand in `text[start:stop]`."""
        for (first, last), phrase in self._in_message(message).matches(text):
            if start < last and first < stop:
                same = self._sorted.of_text[phrase]
                yield from (it.forgetting for it in same if not it.path and it.message in (None, message))

    def cut(self, text: str, path: str | None = None, present: str | None = None) -> str:
        """A note (or, with no path, a handover) without its forgotten sentences.

        A sentence that is in `present`, the note as it is now, stays: a person has typed it again.
        """
        if not self:
            return text
        known, held = self._sorted, " ".join((present or "").split())
        matcher = known.outside_notes if path is None else Matcher((), self._of_path.get(path, ()), known.anywhere)
        return matcher.cut(text, lambda sentence: " ".join(sentence.split()) in held)[0]

    def _in_message(self, message: int | None) -> Matcher:
        return Matcher(self._sorted.of_message.get(message, ()), base=self._sorted.anywhere)

    @cached_property
    def _of_path(self) -> dict[str, list[str]]:
        of_note, found = self._sorted.of_note, defaultdict[str, list[str]](list)
        paths = self._paths_of(of_note) if of_note else {}
        for note, texts in of_note.items():
            for path in paths.get(note, [note[1]]):
                found[path] += texts
        return found


def cleared_handover(db: Database, tree_ids: Sequence[str], text: str) -> str:
    """A new handover without forgotten sentences or purged text."""
    from hilo.memory.purged import Purged

    return Forgotten.load(db, *tree_ids).cut(Purged.load(db).scrub(text))


@lru_cache(maxsize=8)
def _parsed(stored: str) -> _Phrases:
    """The stored text is the key, so no forget, unforget or purge can leave a stale entry in use."""
    rows = json.loads(stored)
    return _Phrases([Phrase(*row[:4]) for row in rows], {row[3]: (row[4], row[5]) for row in rows})
