"""Scoring passages: all of them by their own words, then those near the best by what surrounds them."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.exchanges import Pool
from hilo.conversations.store import Store
from hilo.search.query import Query, Term
from hilo.search.segment import Floats, Places

_K1, _B = 1.2, 0.5  # BM25's constants


@dataclass(frozen=True)
class Matches:
    """Where one term of the query stands."""

    term: Term
    value: float  # its weight in the query times its rarity
    places: Places
    strength: Floats  # about 1 for one mention in a passage of average length


def matches_of(index: Store, corpus: Corpus, query: Query) -> list[Matches]:
    found = []
    for term, weight in query.weights.items():
        places, counts = corpus.postings(index, term[0])
        if len(term) > 1:
            places = reduce(np.intersect1d, (corpus.postings(index, it)[0] for it in term[1:]), places)
            counts = np.ones(len(places), np.float32)
        length = corpus.chars[places] / np.float32(corpus.average_chars)
        strength = counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * length))
        rarity = math.log(1 + (len(corpus) - len(places) + 0.5) / (len(places) + 0.5))
        found.append(Matches(term, weight * rarity, places, strength))
    return found


def own_scores(corpus: Corpus, matches: list[Matches], allowed: Mask | None) -> Floats:
    own = np.zeros(len(corpus), np.float32)
    for it in matches:
        own[it.places] += np.float32(it.value) * it.strength
    return own if allowed is None else own * allowed


def best_first(scores: Floats, count: int) -> Places:
    """The places of the highest scores above 0; the newer of equals first."""
    places = np.flatnonzero(scores > 0)[::-1]
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def in_context(pool: Pool, own: Floats) -> Floats:
    scores = own[pool.places]
    best = np.maximum.reduceat(scores, np.flatnonzero(np.diff(pool.exchange, prepend=-1)))
    in_context: Floats = (scores + 0.5 * best[pool.exchange]) / own.max()
    return in_context
