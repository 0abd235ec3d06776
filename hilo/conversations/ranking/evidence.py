"""What a query's words, meaning, dates and project say about every passage of the index."""

import math
from collections.abc import Collection
from datetime import UTC, date, datetime, time, tzinfo
from functools import reduce
from typing import NamedTuple

import numpy as np

from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.store import USER, Store
from hilo.index.vectors import packed
from hilo.search.query import Query, Term
from hilo.search.segment import Floats, Places
from hilo.text.tokens import stems

_K1, _B = 1.2, 0.5  # BM25's constants
_KIN_STRENGTH = 0.5
# People ask about the past in words that were not used at the time. Being rare, those would otherwise weigh most.
_ABOUT_ASKING = frozenset(
    stems(
        "remember recall remind ever ago earlier previously last time back once finally end turn decide settle choose"
        " conclude reason cause happen solve say tell ask mention discuss talk want work seem get go make still"
        " repo repository project session conversation"
    ).split()
)
_ASKING_WEIGHT = 0.35
UNRELATED_COSINE, _GOOD_COSINE = 0.1, 0.45
_MEANING_SHARE = 0.7
_UNTIMELY_SHARE = 0.6  # people misremember days, and speak of one on another
_DAY = 86_400


class Matches(NamedTuple):
    """Where one term of the query stands."""

    term: Term
    value: float  # its weight in the query times its rarity
    places: Places
    strength: Floats  # about 1 for one mention in a passage of average length

    def at(self, places: Places) -> Floats:
        if not len(self.places):
            return np.zeros(len(places), np.float32)
        nearest = np.minimum(self.places.searchsorted(places), len(self.places) - 1)
        found: Floats = self.strength[nearest] * (self.places[nearest] == places)
        return found


class Evidence(NamedTuple):
    """Arrays with an entry for each passage. Scores run from 0 to 1, whatever the size of the index."""

    matches: list[Matches]
    words: Floats  # BM25, as a share of the best passage's
    vector: Floats | None  # the query's
    cosines: Floats | None  # NaN where a passage has no vector
    likeness: Floats  # words and meaning together
    timely: Mask | None  # said in a period that the query names
    leaning: Floats | None  # above 0 in a project that the request favours


def gather(
    index: Store,
    corpus: Corpus,
    query: Query,
    vector: Floats | None,
    allowed: Mask | None,
    leaning: Floats | None,
    zone: tzinfo,
) -> Evidence:
    timely = _said_in(corpus, {span for it in query.periods for span in it.spans}, zone) if query.periods else None
    words = np.zeros(len(corpus), np.float32)
    if timely is not None and all(map(_ABOUT_ASKING.issuperset, query.labels)):
        return Evidence([], words, None, None, words, timely, leaning)  # "What did we work on yesterday?"
    matches = [_matches(index, corpus, query, term) for term in query.weights]
    for it in matches:
        words[it.places] += np.float32(it.value) * it.strength
    if allowed is not None:
        words *= allowed
    words /= words.max(initial=0) or 1
    likeness, cosines = words, None if vector is None else corpus.cosines(index, packed(vector[None])[0])
    if cosines is not None:
        known = np.flatnonzero(~np.isnan(cosines) if allowed is None else ~np.isnan(cosines) & allowed)
        best = max(_GOOD_COSINE, cosines[known].max(initial=0))
        meaning = np.maximum(cosines[known] - UNRELATED_COSINE, 0) / (best - UNRELATED_COSINE)
        # A passage with no vector is taken to mean what its words say.
        likeness = words.copy()
        likeness[known] += _MEANING_SHARE * (meaning - words[known])
    if timely is not None:
        likeness = np.where(timely, likeness, likeness * np.float32(_UNTIMELY_SHARE))
    return Evidence(matches, words, vector, cosines, likeness, timely, leaning)


def promise(corpus: Corpus, evidence: Evidence, allowed: Mask | None) -> Floats:
    """How much each passage deserves a look at what surrounds it."""
    score = evidence.likeness
    if evidence.leaning is not None:
        score = score * (1 + evidence.leaning)
    if evidence.timely is not None:
        # Prompts tell what a day was about, and most of all those that open a conversation.
        weight = np.float32(0.1) * (1 + (corpus.speaker == USER) + (corpus.seq == corpus.conversation))
        score = score + (evidence.timely * weight).astype(np.float32)
    return score if allowed is None else score * allowed


def best_first(scores: Floats, count: int) -> Places:
    """The places of the highest scores above 0; the newer of equals first."""
    floor = np.partition(scores, -count)[-count] if len(scores) > count else 0
    places = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)[::-1]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _matches(index: Store, corpus: Corpus, query: Query, term: Term) -> Matches:
    """The index keeps no positions, so a phrase matches a passage that holds all of its words."""
    places, counts = corpus.postings(index, term[0])
    if len(term) > 1:
        places = reduce(_common, (corpus.postings(index, it)[0] for it in term[1:]), places)
        counts = np.ones(len(places), np.float32)
    length = corpus.chars[places] / np.float32(corpus.average_chars)
    strength = counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * length))
    if len(term) == 1 and term in query.labels and len(kin := corpus.kin(index, term[0])):
        places, first = np.unique(np.concatenate([places, kin]), return_index=True)
        strength = np.concatenate([strength, np.full(len(kin), _KIN_STRENGTH, np.float32)])[first]
    weight = query.weights[term] * (_ASKING_WEIGHT if _ABOUT_ASKING.issuperset(term) else 1)
    rarity = math.log(1 + (len(corpus) - len(places) + 0.5) / (len(places) + 0.5))
    return Matches(term, weight * rarity, places, strength)


def _common(places: Places, others: Places) -> Places:
    return places[np.isin(places, others, assume_unique=True)]


def _said_in(corpus: Corpus, spans: Collection[tuple[date, date]], zone: tzinfo) -> Mask:
    timely = np.zeros(len(corpus), np.bool_)
    for first, last in spans:
        timely |= (corpus.at >= _midnight(first, zone)) & (corpus.at < _midnight(last, zone) + _DAY)
    return timely


def _midnight(day: date, zone: tzinfo) -> int:
    return int((datetime.combine(day, time(), zone) - datetime.fromtimestamp(0, UTC)).total_seconds())
