"""The passages that one search may return, and how much it favours each."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from hilo.search.corpus import GENERAL_ID, Corpus, Mask
from hilo.search.focus import Focus
from hilo.search.segment import Floats, Places


class Selection:
    """`boosts` multiplies the scores of the notes with the given labels."""

    def __init__(self, corpus: Corpus, scope: str, focus: Focus, boosts: Mapping[str, float]) -> None:
        self._corpus, self._focus, self._boosts = corpus, focus, boosts
        self._project_ids = corpus.project_ids(focus.projects)
        self.mask: Mask = corpus.within(scope, focus.projects)
        if focus.only is not None:
            wanted = [it.id if it else GENERAL_ID for it in focus.only]
            is_wanted = np.zeros(max((GENERAL_ID, *wanted, *focus.projects.by_id)) + 1, np.bool_)
            is_wanted[wanted] = True
            self.mask = self.mask & is_wanted.take(self._project_ids)
        if focus.tree:
            self.mask = self.mask & corpus.of_tree(focus.tree)
        if focus.since or focus.until:
            first, last = focus.since or date.min, focus.until or date.max
            self.mask = self.mask & (corpus.day >= first.toordinal()) & (corpus.day <= last.toordinal())

    def factors(self, places: Places) -> Floats:
        """What the scores of these passages are multiplied by."""
        factors = np.ones(len(places), np.float32)
        if favoured := self._focus.factors:
            by_id = np.ones(max((*favoured, *self._focus.projects.by_id)) + 1, np.float32)
            by_id[list(favoured)] = list(favoured.values())
            factors = by_id[self._project_ids[places]]
        if self._boosts:
            factors *= self._corpus.of_notes(self._boosts)[self._corpus.note[places]]
        return factors

    def project_name(self, place: int) -> str | None:
        project = self._focus.projects.get(int(self._project_ids[place]))
        return project.name if project else None
