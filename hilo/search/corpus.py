"""All passages of a tree as one numbered row: the snapshot's, less those of changed notes, then the fresh ones."""

import re
from collections.abc import Collection
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hilo.index import dates
from hilo.index.snapshot import ASKS, SIGNPOST
from hilo.search.query import Term
from hilo.search.results import Hit
from hilo.search.segment import Floats, Postings, Segment

Mask = NDArray[np.bool_]
_HISTORY_FOLDER = re.compile(
    r"(?:^|/)(?:daily|dailies|daily[ _-]notes|journals?|diary|history|archived?|archives)/", re.IGNORECASE
)
_DATED_NAME = r"(?:19|20)\d\d-(?:0[1-9]|1[0-2]|W\d\d)(?!\d)|" + dates.FULL_DATE


def is_history(path: str) -> bool:
    return bool(_HISTORY_FOLDER.search(path) or re.match(_DATED_NAME, path.rpartition("/")[2], re.IGNORECASE))


class Corpus:
    def __init__(self, saved: Segment, fresh: Segment, superseded: Collection[str]) -> None:
        self._saved, self._fresh = saved, fresh
        self.paths = saved.paths + fresh.paths
        self.problems = [text for path, text in saved.problems.items() if path not in superseded]
        self.problems += fresh.problems.values()
        self.note = np.repeat(np.arange(len(self.paths)), np.concatenate([saved.sizes, fresh.sizes]))
        lengths, self.day, flags = np.concatenate([saved.outline, fresh.outline]).T.copy()
        current = [path not in superseded for path in saved.paths] + [True] * len(fresh.paths)
        self.live: Mask = np.array(current, np.bool_)[self.note]
        self.count = int(self.live.sum())
        self.length: Floats = lengths.astype(np.float32)
        self.mean_length = float(self.length[self.live].sum()) / max(1, self.count) or 1.0
        self.note_length: Floats = np.bincount(self.note, self.length * self.live, len(self.paths)).astype(np.float32)
        self.signpost: Mask = flags & SIGNPOST != 0
        self.asks: Mask = flags & ASKS != 0
        self.follows: Mask = np.diff(self.note, prepend=-1) == 0  # the passage before it is in the same note

    def __len__(self) -> int:
        return len(self.note)

    def within(self, scope: str) -> Mask:
        return self.live if scope == "all" else self.live & (self._history == (scope == "history"))

    def postings(self, term: Term) -> Postings:
        places, counts = self._saved.postings(term)
        if self.count < len(self):
            keep = self.live[places]
            places, counts = places[keep], counts[keep]
        if not len(self._fresh):
            return places, counts
        fresh_places, fresh_counts = self._fresh.postings(term)
        return np.concatenate([places, fresh_places + len(self._saved)]), np.concatenate([counts, fresh_counts])

    def cosines(self, query: bytes) -> Floats:
        return np.concatenate([self._saved.cosines(query), self._fresh.cosines(query)])

    def hit(self, place: int, score: float, cosine: float | None, matched: tuple[str, ...]) -> Hit:
        saved = len(self._saved)
        passage = self._saved.passage(place) if place < saved else self._fresh.passage(place - saved)
        day = date.fromordinal(self.day[place]).isoformat() if self.day[place] else None
        return Hit(self.paths[self.note[place]], *passage, day, score, cosine, matched)

    @cached_property
    def _history(self) -> Mask:
        return np.array([is_history(path) for path in self.paths], np.bool_)[self.note]
