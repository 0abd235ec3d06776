"""Scoring passages by their words, meaning, date and surroundings.

The weights are close to those of a linear model fitted to chats, notes and technical prose.
docs/reference/search.md has more.
"""

import math

import numpy as np

from hilo.search.budget import MOST_BY_DEFAULT, hits_that_fill
from hilo.search.corpus import Corpus
from hilo.search.evidence import Evidence, gather
from hilo.search.finalists import finalists_in_order
from hilo.search.narrowing import narrowed
from hilo.search.query import Query
from hilo.search.results import Hit
from hilo.search.segment import Floats, Places
from hilo.search.selection import Selection

STRONG_COSINE = 0.3  # admits a passage that shares no word with the query
_GOOD_MATCH_COSINE = 0.4
_SPARE_FINALISTS = 15
_SIGNPOST_SHARE = 0.5
_LONG_TURN_LOSS = 0.55
_LINE_CHARS, _LENGTH_COST = 100, 0.08


def rank(corpus: Corpus, query: Query, cosines: Floats | None, selection: Selection, limit: int | None) -> list[Hit]:
    if not corpus.count:
        return []
    evidence = gather(corpus, query)
    admitted = evidence.admitted if cosines is None else evidence.admitted | (cosines >= STRONG_COSINE)
    places = np.flatnonzero(admitted & selection.mask)
    score = _by_words(corpus, evidence, places)
    if cosines is not None:
        score += _by_meaning(corpus, evidence, cosines, places)
    worth = _worth(corpus, places)
    scores = np.maximum(score, 0.001) * worth * selection.factors(places)
    best = _best(scores, corpus.day[places], (limit or MOST_BY_DEFAULT) + _SPARE_FINALISTS)
    best = best[: (limit or hits_that_fill(corpus.characters[places[best]].tolist())) + _SPARE_FINALISTS]
    places, scores, worth = places[best], scores[best], worth[best]

    holds = {query.labels[term]: _among(places, holders) for term, holders in evidence.holders.items()}
    finalists = []
    for number, place in enumerate(places.tolist()):
        cosine = None if cosines is None or math.isnan(cosines[place]) else round(float(cosines[place]), 4)
        matched = tuple(label for label, held in holds.items() if held[number])
        hit = corpus.hit(place, float(scores[number]), cosine, matched, selection.project_name(place))
        finalists.append((hit, bool(corpus.signpost[place]), float(worth[number])))
    values = {term[0]: value for term, value in evidence.values.items() if len(term) == 1}
    hits = narrowed(finalists_in_order(finalists, query, limit), values)
    return hits[: limit or hits_that_fill(len(hit.text) for hit in hits)]


def _worth(corpus: Corpus, places: Places) -> Floats:
    """What the scores of these passages are multiplied by, whatever the query."""
    # A reply of twenty passages on one subject would have twenty chances to the one of the statement that prompted it.
    worth: Floats = 1 - _LONG_TURN_LOSS * (1 - corpus.share_of_turn[places])
    # A long passage takes the room of several short ones.
    worth *= np.maximum(corpus.characters[places] / _LINE_CHARS, 1, dtype=np.float32) ** -_LENGTH_COST
    worth[corpus.signpost[places]] *= _SIGNPOST_SHARE
    return worth


def _by_words(corpus: Corpus, evidence: Evidence, places: Places) -> Floats:
    nearby, window = evidence.surroundings(places)
    score: Floats = 0.08 * evidence.own[places] + 0.3 * window + 0.12 * nearby
    score += 0.06 * evidence.section[corpus.section[places]] + np.float32(0.12) * evidence.subject[places]
    # What brings a subject up is worth more than what echoes it, and the answer to a question more than the question.
    score += 0.07 * evidence.first[places] - np.float32(0.09) * corpus.only_asks[places]
    score += 0.12 * evidence.own[places - 1] * corpus.answers[places]
    if evidence.near_period.any():
        score += np.float32(0.28) * evidence.near_period[places] + np.float32(0.17) * evidence.in_period[places]
    return score


def _by_meaning(corpus: Corpus, evidence: Evidence, cosines: Floats, places: Places) -> Floats:
    if (unknown := np.isnan(cosines)).any():
        # Text too fresh to have a vector is taken to mean what its words say, or it could never come first.
        best = max(_GOOD_MATCH_COSINE, cosines[~unknown].max(initial=0))
        cosines = np.where(unknown, best * (0.25 + 0.75 * evidence.own), cosines)
    cosines = cosines * corpus.live
    best_of_section = np.maximum.reduceat(cosines, corpus.section_starts)[corpus.section[places]]
    of_question = (cosines[places - 1] - cosines.mean()) * corpus.answers[places]
    score: Floats = 0.55 * cosines[places] + 0.45 * best_of_section + 0.2 * of_question
    # Some passages are a little like everything, and would turn up for any query.
    return score - 0.4 * corpus.blandness[places]


def _best(scores: Floats, days: Places, count: int) -> Places:
    """The positions of the highest scores, highest first; the newer of equals first."""
    floor = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    high = np.flatnonzero(scores >= floor)
    return high[np.lexsort((-days[high], -scores[high]))[:count]]


def _among(places: Places, holders: Places) -> list[bool]:
    found: list[bool] = (holders.searchsorted(places, "right") > holders.searchsorted(places)).tolist()
    return found
