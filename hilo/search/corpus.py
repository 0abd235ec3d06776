"""All passages of a search, numbered in one sequence.

Each tree gives its snapshot's passages, less those of changed notes, and then the fresh ones. Several trees are ranked
as one, since scores from separate searches could not be compared.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hilo.index.snapshot import ASKS, CONTINUES_TURN, ONLY_ASKS, OPENS_SECTION, SIGNPOST
from hilo.index.vectors import packed
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.labels import without_project_name
from hilo.memory.scopes import Scope, labelled
from hilo.search.query import Term
from hilo.search.results import Hit
from hilo.search.segment import Floats, Places, Postings, Segment
from hilo.text import dates

Mask = NDArray[np.bool_]
Value = TypeVar("Value", np.bool_, np.uint8, np.float32)
GENERAL_ID = 0  # no project has this id
_FEW_PASSAGES = 50
_SHORT_TURN_CHARS = 400
_HISTORY_FOLDER = re.compile(
    r"(?:^|/)(?:daily|dailies|daily[ _-]notes|journals?|diary|history|archived?|archives)/", re.IGNORECASE
)
_DATED_NAME = r"(?:19|20)\d\d-(?:0[1-9]|1[0-2]|W\d\d)(?!\d)|" + dates.FULL_DATE


def is_history(path: str, projects: Projects | None = None) -> bool:
    """Whether a note records a time, and not what holds now. The name of one of `projects` does not count."""
    path = without_project_name(path, projects) if projects else path
    return bool(_HISTORY_FOLDER.search(path) or re.match(_DATED_NAME, path.rpartition("/")[2], re.IGNORECASE))


@dataclass(frozen=True)
class Stretch:
    segment: Segment
    tree: Scope = "agent"
    superseded: Collection[str] = ()
    # Whether its vectors were made by the model that embeds the query.
    comparable: bool = True
    # The id of the project that all of it belongs to, whatever its notes say.
    project: int | None = None


class Corpus:
    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.stretches = stretches
        segments = [it.segment for it in stretches]
        self._starts = [0, *accumulate(map(len, segments))][:-1]
        self.paths = [path for it in segments for path in it.paths]
        self.problems = [
            labelled(it.tree, text)
            for it in stretches
            for path, text in it.segment.problems.items()
            if path not in it.superseded
        ]
        self.note = np.repeat(np.arange(len(self.paths)), np.concatenate([it.sizes for it in segments]))
        self.characters, self.day, flags = np.concatenate([it.outline for it in segments]).T.copy()
        current = [path not in it.superseded for it in stretches for path in it.segment.paths]
        self.live: Mask = np.array(current, np.bool_)[self.note]
        self.count = int(self.live.sum())
        self.signpost: Mask = flags & SIGNPOST != 0
        self.asks: Mask = flags & ASKS != 0
        self.only_asks: Mask = flags & ONLY_ASKS != 0
        self._opens_turn: Mask = flags & CONTINUES_TURN == 0
        # A section is a run of passages under one heading.
        self._goes_on: Mask = flags[1:] & OPENS_SECTION == 0
        self.answers: Mask = self.previous(self.asks)
        self.section_starts = np.flatnonzero(flags & OPENS_SECTION)
        self.section = np.cumsum(flags & OPENS_SECTION != 0) - 1
        self.length = _relative(self.characters)
        self.section_length = _relative(np.bincount(self.section, self.characters))
        self._projects: Projects | None = None
        self._project_ids: Places = np.zeros(0, np.intp)
        self._history: Mask | None = None

    def __len__(self) -> int:
        return len(self.note)

    def within(self, scope: str, projects: Projects) -> Mask:
        if scope == "all":
            return self.live
        self._resolve(projects)
        if self._history is None:
            self._history = np.array([is_history(path, projects) for path in self.paths], np.bool_)[self.note]
        return self.live & (self._history if scope == "history" else ~self._history)

    def of_tree(self, scope: Scope) -> Mask:
        return np.repeat([it.tree == scope for it in self.stretches], [len(it.segment) for it in self.stretches])

    def project_ids(self, projects: Projects) -> Places:
        """The id of each passage's project, or GENERAL_ID."""
        self._resolve(projects)
        return self._project_ids

    def of_notes(self, factors: Mapping[str, float]) -> Floats:
        """For each note, the factor that is given under its path as it is cited, or 1."""
        found = np.ones(len(self.paths), np.float32)
        for cited, factor in factors.items():
            if (note := self._notes_as_cited.get(cited)) is not None:
                found[note] = factor
        return found

    def postings(self, term: Term) -> Postings:
        places, counts = self.stretches[0].segment.postings(term)
        for start, stretch in zip(self._starts[1:], self.stretches[1:], strict=True):
            if len(stretch.segment):
                more_places, more_counts = stretch.segment.postings(term)
                places, counts = np.concatenate([places, more_places + start]), np.concatenate([counts, more_counts])
        if self.count < len(self):
            keep = self.live[places]
            places, counts = places[keep], counts[keep]
        return places, counts

    def kin(self, stem: str) -> Places:
        found = zip(self._starts, self.stretches, strict=True)
        places = np.concatenate([stretch.segment.kin(stem) + start for start, stretch in found])
        return places.compress(self.live[places])

    def mask(self, places: Places) -> Mask:
        mask = np.zeros(len(self), np.bool_)
        mask[places] = True
        return mask

    def previous(self, values: NDArray[Value]) -> NDArray[Value]:
        """For each passage, the value of the one before it in its section, or zero."""
        shifted = np.zeros(len(values), values.dtype)
        np.multiply(values[:-1], self._goes_on, out=shifted[1:])
        return shifted

    def following(self, values: NDArray[Value]) -> NDArray[Value]:
        """For each passage, the value of the one after it in its section, or zero."""
        shifted = np.zeros(len(values), values.dtype)
        np.multiply(values[1:], self._goes_on, out=shifted[:-1])
        return shifted

    def around(self, mask: Mask) -> Mask:
        """These passages and their neighbours."""
        wider = mask | self.previous(mask)
        wider[:-1] |= mask[1:] & self._goes_on
        return wider

    @cached_property
    def share_of_turn(self) -> Floats:
        """How much of a speaker's turn each passage is. It is 1 in a short turn, and outside conversations."""
        turn = np.cumsum(self._opens_turn) - 1
        share = np.maximum(self.characters, _SHORT_TURN_CHARS) / np.bincount(turn, self.characters)[turn]
        capped: Floats = np.minimum(share, 1, dtype=np.float32)
        return capped

    @cached_property
    def blandness(self) -> Floats:
        """How much closer than usual each passage is to all the others. Zero where there are too few to tell."""
        average = max((it.segment for it in self.stretches if it.comparable), key=len).average_vector()
        if self.count < _FEW_PASSAGES or not average.any():
            return np.zeros(len(self), np.float32)
        closeness = self.cosines(packed(average[None])[0]) * np.linalg.norm(average)
        blandness: Floats = np.nan_to_num(closeness - average @ average)
        return blandness

    def cosines(self, query: bytes) -> Floats:
        return np.concatenate(
            [
                it.segment.cosines(query) if it.comparable else np.full(len(it.segment), np.nan, np.float32)
                for it in self.stretches
            ]
        )

    def hit(self, place: int, score: float, cosine: float | None, matched: tuple[str, ...], project: str | None) -> Hit:
        number = bisect_right(self._starts, place) - 1
        stretch = self.stretches[number]
        first, last, text, heading, in_conflict = stretch.segment.passage(place - self._starts[number])
        day = date.fromordinal(ordinal).isoformat() if (ordinal := int(self.day[place])) else None
        said = (self.paths[self.note[place]], first, last, text, heading, day)
        return Hit(*said, score, cosine, matched, tree=stretch.tree, project=project, in_conflict=bool(in_conflict))

    @cached_property
    def _notes_as_cited(self) -> dict[str, int]:
        """Each note's number. A changed note's is that of its fresh copy, which comes later."""
        cited = (labelled(it.tree, path) for it in self.stretches for path in it.segment.paths)
        return {path: number for number, path in enumerate(cited)}

    def _resolve(self, projects: Projects) -> None:
        """Work out what the labels mean, anew only when a project has come, gone or changed."""
        if projects is self._projects or projects == self._projects:
            return
        ids = []
        for stretch in self.stretches:
            labels, of_passage = stretch.segment.labels
            found = (projects.get(stretch.project) or label.project(projects) for label in labels)
            ids.append(np.array([it.id if it else GENERAL_ID for it in found], np.intp)[of_passage])
        self._projects, self._project_ids, self._history = projects, np.concatenate(ids), None


def _relative(lengths: NDArray[Any]) -> Floats:
    relative: Floats = (lengths * (len(lengths) / max(1, lengths.sum()))).astype(np.float32)
    return relative
