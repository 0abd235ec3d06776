"""The final order of the best few passages, which is the only step that reads their text."""

from dataclasses import dataclass, replace
from itertools import filterfalse, pairwise

from hilo.index.passages import gist
from hilo.search.query import Query
from hilo.search.results import Hit
from hilo.text.terms import is_function_word
from hilo.text.tokens import stem, words

_SAME_FORM, _SAME_PAIR = 0.17, 0.04
_MOST_PAIRS = 4
_SHARE_OF_SHORTER, _SHARE_OF_LONGER = 0.6, 0.4  # of their words, which near-identical passages have in common
_COMPARED = 25


@dataclass
class _Finalist:
    hit: Hit
    score: float
    signpost: bool
    stems: set[str]


def finalists_in_order(hits: list[tuple[Hit, bool, float]], query: Query, limit: int | None) -> list[Hit]:
    """The first hits, once reordered by their exact wording and dates.

    Each is given with whether it is a signpost, and with the factor for its worth that its score already has.
    """
    asked = _content(query.meaning)
    forms, pairs = set(asked), set(pairwise(map(stem, asked)))
    headings = {heading: _content(heading) for heading in {hit.heading for hit, _, _ in hits}}
    finalists = []
    for hit, signpost, worth in hits:
        said = _content(gist(hit.text))
        stems = [*map(stem, said)]
        # Stems alone cannot tell "accountant" from "account", or "red car" from a red door and a blue car.
        bonus = _SAME_FORM * len(forms.intersection(said + headings[hit.heading])) / max(1, len(forms))
        bonus += _SAME_PAIR * min(_MOST_PAIRS, len(pairs.intersection(pairwise(stems))))
        finalists.append(_Finalist(hit, hit.score + worth * bonus, signpost, set(stems)))

    finalists.sort(key=lambda finalist: -finalist.score)
    if first_fact := next((finalist for finalist in finalists if not finalist.signpost), None):
        _move_before(finalists, first_fact, 0)
    if not query.periods:
        for position in range(1, min(len(finalists), _COMPARED)):
            newer = finalists[position]
            # Most pairs share too few words, which is the quickest thing to see.
            fewest = _SHARE_OF_LONGER * len(newer.stems)
            alike = [place for place in range(position) if len(newer.stems & finalists[place].stems) >= fewest]
            outdated = (place for place in alike if _replaces(newer, finalists[place]))
            _move_before(finalists, newer, next(outdated, position))
    return [replace(finalist.hit, score=round(finalist.score, 4)) for finalist in finalists[:limit]]


def _content(text: str) -> list[str]:
    return list(filterfalse(is_function_word, words(text)))


def _replaces(new: _Finalist, old: _Finalist) -> bool:
    """Whether `new` says nearly the same as `old` at a later date, and matches every query word that `old` does."""
    if not (new.hit.date and old.hit.date and new.hit.date > old.hit.date) or new.signpost:
        return False
    if old.hit.project not in (None, new.hit.project):
        return False  # what holds elsewhere does not outdate a project's fact
    shared, (shorter, longer) = len(new.stems & old.stems), sorted((len(new.stems), len(old.stems)))
    is_alike = shared >= max(1, _SHARE_OF_SHORTER * shorter, _SHARE_OF_LONGER * longer)
    return is_alike and set(old.hit.matched) <= set(new.hit.matched)


def _move_before(finalists: list[_Finalist], moved: _Finalist, position: int) -> None:
    if finalists[position] is not moved:
        moved.score = finalists[position].score  # scores never rise down the list
        finalists.remove(moved)
        finalists.insert(position, moved)
