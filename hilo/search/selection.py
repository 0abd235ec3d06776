"""The passages that one search may return, and how much it favours each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from hilo.memory.projects.catalog import Project
from hilo.search.corpus import GENERAL_ID, Corpus, Mask
from hilo.search.focus import Focus
from hilo.search.results import Hit
from hilo.search.segment import Floats, Places

_PREFERRED, _ASKED_ABOUT = 1.15, 1.5


class Selection:
    """`boosts` multiplies the scores of the notes with the given labels."""

    def __init__(self, corpus: Corpus, scope: str, focus: Focus, boosts: Mapping[str, float]) -> None:
        self._corpus, self._focus, self._boosts = corpus, focus, boosts
        self._project_ids = corpus.project_ids(focus.projects)
        self.mask: Mask = corpus.within(scope, focus.projects)
        if focus.only is not None:
            self.mask = self.mask & _of_any(self._project_ids, focus.only)
        if focus.since or focus.until:
            first, last = focus.since or date.min, focus.until or date.max
            self.mask = self.mask & (corpus.day >= first.toordinal()) & (corpus.day <= last.toordinal())

    def factors(self, places: Places) -> Floats:
        """What the scores of these passages are multiplied by."""
        factors = np.ones(len(places), np.float32)
        for projects, factor in ((self._focus.preferred, _PREFERRED), (self._focus.asked_about, _ASKED_ABOUT)):
            if projects:
                factors[_of_any(self._project_ids[places], projects)] = factor
        if self._boosts:
            factors *= self._corpus.of_notes(self._boosts)[self._corpus.note[places]]
        return factors

    def labelled(self, hit: Hit, place: int) -> Hit:
        project = self._focus.projects.get(int(self._project_ids[place]))
        return replace(hit, project=project.name) if project else hit


def _of_any(project_ids: Places, projects: Iterable[Project | None]) -> Mask:
    return np.isin(project_ids, [it.id if it else GENERAL_ID for it in projects])
