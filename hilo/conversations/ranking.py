"""Scoring the passages around the best matches. What answers a query is often not what matches it, but lies next to it.

The weights are those of a linear model fitted to coding sessions and chats, rounded. A point makes a passage about
three times as likely to hold the answer. docs/reference/search.md has more.
"""

import numpy as np

from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.evidence import Evidence
from hilo.conversations.exchanges import Pool, Runs
from hilo.conversations.store import ASSISTANT, STEP, USER
from hilo.conversations.traits import Trait
from hilo.search.segment import Floats

_TRAITS = {Trait.ANNOUNCES: -1.2, Trait.PASTED: -1.0, Trait.FAILED: -0.8, Trait.EDIT: -0.7, Trait.EXPLAINS: 0.6}
_PERIOD, _PROJECT, _NEWER = 2.5, 3.0, 0.15
_RELATED = 0.25  # the least likeness that makes an exchange worth showing


def scores_of(corpus: Corpus, pool: Pool, evidence: Evidence) -> Floats:
    """A score for each passage of the pool; minus infinity for one that has nothing to do with the query."""
    likeness = _share(evidence.likeness[pool.places])
    score = _by_match(corpus, pool, evidence, likeness) + _by_kind(corpus, pool)
    age = (corpus.at[pool.places].max() - corpus.at[pool.places]) / np.float32(90 * 86_400)
    score += _NEWER / (1 + age)
    related = _related(corpus, pool, likeness)
    if evidence.leaning is not None:
        score += _PROJECT * evidence.leaning[pool.places]
    if evidence.timely is not None:
        score += _PERIOD * evidence.timely[pool.places]
        related |= evidence.timely[pool.places]
    return np.where(related, score, -np.inf).astype(np.float32)


def closing_replies(corpus: Corpus, pool: Pool) -> Mask:
    """The agent's last words in each exchange, which sum up what it found and did."""
    is_reply = corpus.speaker[pool.places] == ASSISTANT
    last = pool.exchanges.best((pool.messages.number * is_reply).astype(np.float32))
    closing: Mask = is_reply & (pool.messages.number == last)
    return closing


def _by_match(corpus: Corpus, pool: Pool, evidence: Evidence, likeness: Floats) -> Floats:
    exchanges, speaker = pool.exchanges, corpus.speaker[pool.places]
    held = np.array([np.minimum(it.at(pool.places), 1) for it in evidence.matches]).reshape(-1, len(likeness))
    values = np.array([it.value for it in evidence.matches], np.float32)
    passages = Runs(np.ones(len(likeness), np.bool_))
    before, after = _carried(held, passages, pool, 0.8, 6), _carried(held, passages, pool, 0.7, 4, backwards=True)
    nearby = np.maximum(held, np.maximum(0.8 * before, 0.7 * after))
    has_failed = corpus.traits[pool.places] & Trait.FAILED.value > 0
    score: Floats = (
        1.5 * likeness
        + 0.8 * _share(values @ nearby)
        + 1.8 * exchanges.best(likeness)
        + 0.3 * exchanges.best(likeness * (speaker == USER))
        + 0.6 * (np.add.reduceat(likeness, exchanges.starts) / (exchanges.sizes + 2))[exchanges.number]
        + 1.3 * _share(values @ exchanges.best(held))
        + 2.0 * pool.conversations.best(likeness)
        + 0.7 * _share(values @ pool.conversations.best(held))
        # An answer follows its question, a second attempt the first, and a fix its error.
        + 0.7 * _carried(likeness, pool.messages, pool, 0.85, 6)
        + 0.9 * _carried(likeness, exchanges, pool, 0.7, 3)
        + 1.5 * _carried(likeness * has_failed, pool.messages, pool, 0.9, 8) * ((speaker == STEP) & ~has_failed)
    )
    return score


def _by_kind(corpus: Corpus, pool: Pool) -> Floats:
    """A long message or exchange has many chances to match, and each of its passages is less likely to be the point."""
    messages, exchanges = pool.messages, pool.exchanges
    is_prompt, traits = corpus.speaker[pool.places] == USER, corpus.traits[pool.places]
    score: Floats = 1.2 * messages.opens + 0.6 * closing_replies(corpus, pool) + 0.5 * is_prompt
    score -= 0.5 * np.log(messages.sizes)[messages.number] + 0.35 * np.log(exchanges.sizes)[exchanges.number]
    for trait, weight in _TRAITS.items():
        score += weight * (traits & trait.value > 0)
    return score


def _related(corpus: Corpus, pool: Pool, likeness: Floats) -> Mask:
    """An exchange that matches, or that goes on from one: its prompt is "Still broken" or "Yes, do that"."""
    exchanges, first = pool.exchanges, pool.places[pool.exchanges.starts]
    related = exchanges.best(likeness)[exchanges.starts] >= _RELATED
    goes_on = (corpus.traits[first] & Trait.GOES_ON.value > 0) & ~pool.conversations.opens[exchanges.starts]
    for number in np.flatnonzero(goes_on):
        related[number] |= related[number - 1]
    of_passages: Mask = related[exchanges.number]
    return of_passages


def _carried(values: Floats, runs: Runs, pool: Pool, fade: float, reach: int, *, backwards: bool = False) -> Floats:
    """For each passage, the best value of the runs before its own in the conversation, fading with the distance."""
    of_runs = np.maximum.reduceat(values, runs.starts, axis=-1)
    conversation, carried = pool.conversations.number[runs.starts], np.zeros_like(of_runs)
    for distance in range(1, min(reach + 1, len(conversation))):
        later, earlier = slice(distance, None), slice(-distance)
        to, source = (earlier, later) if backwards else (later, earlier)
        faded = of_runs[..., source] * (conversation[later] == conversation[earlier]) * fade ** (distance - 1)
        carried[..., to] = np.maximum(carried[..., to], faded)
    of_passages: Floats = carried[..., runs.number]
    return of_passages


def _share(values: Floats) -> Floats:
    share: Floats = values / (values.max() or 1)
    return share
