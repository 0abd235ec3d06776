"""All passages of a tree as one numbered row: the snapshot's, less those of changed notes, then the fresh ones."""

import re
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hilo.index import dates
from hilo.index.snapshot import ASKS, ENDS_ASKING, OPENS_SECTION, SIGNPOST
from hilo.index.vectors import packed
from hilo.search.query import Term
from hilo.search.results import Hit
from hilo.search.segment import Floats, Places, Postings, Segment

Mask = NDArray[np.bool_]
Value = TypeVar("Value", np.bool_, np.float32)
_FEW_PASSAGES = 50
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
        self.signpost: Mask = flags & SIGNPOST != 0
        self.asks: Mask = flags & ASKS != 0
        self.only_asks: Mask = flags & ENDS_ASKING != 0
        self.lead_in: Floats = np.where(self.asks, np.float32(1), np.float32(0.3))
        # A section is a run of passages under one heading.
        self._goes_on: Mask = flags[1:] & OPENS_SECTION == 0
        self.section_starts = np.flatnonzero(flags & OPENS_SECTION)
        self.section = np.cumsum(flags & OPENS_SECTION != 0) - 1
        self.length = _relative(lengths)
        self.section_length = _relative(np.bincount(self.section, lengths))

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

    def kin(self, stem: str) -> Places:
        places = np.concatenate([self._saved.kin(stem), self._fresh.kin(stem) + len(self._saved)])
        return places.compress(self.live[places])

    def mask(self, places: Places) -> Mask:
        mask = np.zeros(len(self), np.bool_)
        mask[places] = True
        return mask

    def previous(self, values: NDArray[Value]) -> NDArray[Value]:
        """For each passage, the value of the one before it in its section, or zero."""
        shifted = np.zeros_like(values)
        np.multiply(values[:-1], self._goes_on, out=shifted[1:])
        return shifted

    def around(self, mask: Mask) -> Mask:
        """These passages and their neighbours."""
        wider = mask | self.previous(mask)
        wider[:-1] |= mask[1:] & self._goes_on
        return wider

    @cached_property
    def blandness(self) -> Floats:
        """How much closer than usual each passage is to all the others. A few passages cannot tell."""
        average = self._saved.average_vector()
        if self.count < _FEW_PASSAGES or not average.any():
            return np.zeros(len(self), np.float32)
        closeness = self.cosines(packed(average[None])[0]) * np.linalg.norm(average)
        blandness: Floats = np.nan_to_num(closeness - average @ average)
        return blandness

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


def _relative(lengths: NDArray[Any]) -> Floats:
    relative: Floats = (lengths * (len(lengths) / max(1, lengths.sum()))).astype(np.float32)
    return relative
