"""Scoring passages by their words, meaning, date and surroundings."""

import math
from collections.abc import Mapping

import numpy as np

from hilo.search.corpus import Corpus, Mask
from hilo.search.query import Query, matches_needed
from hilo.search.results import Hit
from hilo.search.segment import Floats

STRONG_COSINE = 0.4


def rank(
    corpus: Corpus, query: Query, cosines: Floats | None, scope: str, limit: int, boosts: Mapping[str, float]
) -> list[Hit]:
    postings = {term: corpus.postings(term) for term in query.weights}
    own, total = np.zeros(len(corpus), np.float32), 1e-9
    for term, (places, counts) in postings.items():
        weight = query.weights[term] * math.log(1 + (corpus.count - len(places) + 0.5) / (len(places) + 0.5))
        own[places] += weight * counts * 2.2 / (counts + 1.2 * (0.5 + 0.5 * corpus.length[places] / corpus.mean_length))
        total += weight * bool(len(places))
    own /= total
    dated: Mask = np.zeros(len(corpus), np.bool_)
    for period in query.periods:
        for first, last in period.spans:
            dated |= (corpus.day >= first.toordinal()) & (corpus.day <= last.toordinal())
    admitted: Mask = np.zeros(len(corpus), np.bool_)
    for group in query.groups:
        held = dated.astype(np.int16)
        for term in group:
            held[postings[term][0]] += 1
        admitted |= held >= matches_needed(len(group) + bool(query.periods))
    if cosines is not None:
        admitted |= cosines >= STRONG_COSINE
        own += np.nan_to_num(cosines)
    score = own + 0.4 * dated
    score[1:] += 0.3 * own[:-1] * corpus.follows[1:]
    score[:-1] += 0.2 * own[1:] * corpus.follows[1:]
    score[corpus.signpost] *= 0.5
    if boosts:
        score *= np.array([boosts.get(path, 1) for path in corpus.paths], np.float32)[corpus.note]
    places = np.flatnonzero(admitted & corpus.within(scope))
    best = places[np.lexsort((-corpus.day[places], -score[places]))[:limit]]
    return [
        corpus.hit(
            place,
            round(float(score[place]), 4),
            None if cosines is None or np.isnan(cosines[place]) else round(float(cosines[place]), 4),
            tuple(label for term, label in query.labels.items() if place in postings[term][0]),
        )
        for place in best.tolist()
    ]
