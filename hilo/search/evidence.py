"""What the words and dates of a query say about each passage."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hilo.index.snapshot import LEAD
from hilo.search.corpus import Corpus, Mask
from hilo.search.query import Query, Term, matches_needed
from hilo.search.segment import Floats, Places

Quarters = NDArray[np.uint8]  # counts times four, since bytes add up several times faster than floats
_K1, _B_PASSAGE, _B_SECTION = 1.2, 0.5, 0.75  # BM25's constants
_MOST_REPEATS = 25  # of a term in a passage, so that a window's count fits in a byte
_KIN_WEIGHT = 0.5
_KIN_MATCHES_FROM = 6  # letters; "postgres" finds "PostgreSQL", but "count" does not find "country"
_KNOWN_SHARE, _RARE_IN = 2 / 3, 25  # of a query's terms, which some passage holds; a rare term is in 1 passage of 25
_DAYS_BEFORE, _DAYS_AFTER = 3, 10  # things are written down a little before they happen, or some days after


class Evidence(NamedTuple):
    """Arrays with an entry for each passage. Scores run from 0 to about 1, whatever the size of the tree."""

    own: Floats  # BM25, as a share of the best passage's
    first: Floats  # BM25 of the words that it is the first to use in its section that day, on the scale of `own`
    section: Floats  # BM25 of each section, by the section's number
    subject: Mask  # it opens with a word of the query
    in_period: Mask
    near_period: Mask
    admitted: Mask
    values: dict[Term, float]  # what each term that some passage holds is worth: its weight and its rarity
    holders: dict[Term, Places]  # for each term that counts as a match, in order
    in_window: dict[Term, Quarters]

    def surroundings(self, places: Places) -> tuple[Floats, Floats]:
        """For these passages, each with two on either side: the share of the query that they hold, and their BM25."""
        held, bm25 = np.zeros((2, len(places)), np.float32)
        for term, quarters in self.in_window.items():
            value, counts = np.float32(self.values[term]), quarters[places] * np.float32(0.25)
            held += value * (counts > 0)
            bm25 += value * counts / (counts + _K1)
        return held / (sum(self.values.values()) or 1), bm25 / (bm25.max(initial=0) or 1)


def gather(corpus: Corpus, query: Query) -> Evidence:
    own, first = np.zeros((2, len(corpus)), np.float32)
    section = np.zeros(len(corpus.section_starts), np.float32)
    subject = np.zeros(len(corpus), np.bool_)
    holders, values, in_window = {}, {}, {}
    for term, weight in query.weights.items():
        places, counts = corpus.postings(term)
        holders[term] = places
        if len(places):
            value = values[term] = weight * _rarity(len(places), corpus.count)
            scores, sections = value * _saturated(counts, corpus.length[places], _B_PASSAGE), corpus.section[places]
            own[places] += scores
            is_new = _changes(sections)
            is_first = is_new | _changes(corpus.day[places])
            first[places[is_first]] += scores[is_first]
            in_window[term] = _in_window(corpus, places, counts)
            in_sections, holding = np.add.reduceat(counts, np.flatnonzero(is_new)), sections[is_new]
            section[holding] += value * _saturated(in_sections, corpus.section_length[holding], _B_SECTION)
        if len(term) > 1 or term not in query.labels:
            continue
        if weight >= _KIN_WEIGHT and len(places):
            subject[corpus.postings((LEAD + term[0],))[0]] = True
        if len(kin := corpus.kin(term[0])):
            held = corpus.mask(places)
            kin = kin[~held[kin]]
            own[kin] += _KIN_WEIGHT * weight * _rarity(len(places) + len(kin), corpus.count)
            if len(term[0]) >= _KIN_MATCHES_FROM:
                held[kin] = True
                holders[term] = np.flatnonzero(held)

    in_period, near_period = _dated(corpus, query, 0, 0), _dated(corpus, query, _DAYS_BEFORE, _DAYS_AFTER)
    some, enough = _matches(corpus, query, holders, in_period, near_period)
    best, total = own.max() or 1, sum(values.values()) or 1
    return Evidence(
        own=np.divide(own, best, out=own),
        first=np.divide(first, best, out=first),
        section=section / total,
        subject=subject,
        in_period=in_period,
        near_period=near_period,
        # With a passage that has enough come the reply, if it asks something, and neighbours that have a term.
        admitted=enough | corpus.previous(enough & corpus.asks) | (corpus.around(enough) & some),
        values=values,
        in_window=in_window,
        holders={term: holders[term] for term in query.labels},
    )


def absent_phrases(corpus: Corpus, query: Query, searched: Mask) -> list[str]:
    """The quotations that none of the searched passages holds."""
    return [phrase for term, phrase in query.phrases.items() if not searched[_holders(corpus, term)].any()]


def _holders(corpus: Corpus, term: Term) -> Places:
    places = corpus.postings(term)[0]
    finds_kin = len(term) == 1 and len(term[0]) >= _KIN_MATCHES_FROM
    return np.concatenate([places, corpus.kin(term[0])]) if finds_kin else places


def _matches(
    corpus: Corpus, query: Query, holders: dict[Term, Places], in_period: Mask, near_period: Mask
) -> tuple[Mask, Mask]:
    """The passages that hold any term, and those that hold enough."""
    timely = in_period.copy()  # the query's dates count as one more term
    for term in query.date_terms:
        timely[holders[term]] = True
    enough, some = np.zeros((2, len(corpus)), np.bool_)
    for group in _groups(query, holders):
        held = np.zeros(len(corpus), np.int16)
        for term in group:
            held[holders[term]] += 1
        some |= held > 0
        if sum(len(holders[term]) > 0 for term in group) >= _KNOWN_SHARE * len(group):
            # The notes are on the query's subject, so a word that is rare in them is a lead by itself.
            for term in group:
                if len(holders[term]) * _RARE_IN <= corpus.count:
                    enough[holders[term]] = True
        if query.periods:
            held += timely | (near_period & (held > 0))
        enough |= held >= matches_needed(len(group) + bool(query.periods))
    return some, enough


def _groups(query: Query, holders: dict[Term, Places]) -> list[frozenset[Term]]:
    """The query's groups, and the words of each quotation that no passage has, unless it has nothing but quotations."""
    absent = [] if query.only_phrases else [term for term in query.phrases if len(term) > 1 and not len(holders[term])]
    loosened = [frozenset((stem,) for stem in term if (stem,) in holders) for term in absent]
    return query.groups + [group for group in loosened if len(group) > 1]


def _in_window(corpus: Corpus, places: Places, counts: Floats) -> Quarters:
    """How often a term stands in and around each passage: a neighbour counts half, and the next one a quarter."""
    here = np.zeros(len(corpus), np.uint8)
    here[places] = np.minimum(counts, _MOST_REPEATS)
    before, after = corpus.previous(here), corpus.following(here)
    quarters: Quarters = 4 * here + 2 * (before + after) + corpus.previous(before) + corpus.following(after)
    return quarters


def _changes(values: Places) -> Mask:
    changes = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _dated(corpus: Corpus, query: Query, before: int, after: int) -> Mask:
    dated = np.zeros(len(corpus), np.bool_)
    for first, last in {span for period in query.periods for span in period.spans}:
        dated |= (corpus.day >= max(1, first.toordinal() - before)) & (corpus.day <= last.toordinal() + after)
    return dated


def _rarity(holders: int, passages: int) -> float:
    return math.log(1 + (passages - holders + 0.5) / (holders + 0.5))


def _saturated(counts: Floats, relative_length: Floats, b: float) -> Floats:
    saturated: Floats = counts * (_K1 + 1) / (counts + _K1 * (1 - b + b * relative_length))
    return saturated
