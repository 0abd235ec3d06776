"""Scoring the passages around the best matches. What answers a query is often not what matches it, but lies next to it.

The weights are those of a linear model fitted to coding sessions and chats, rounded. A point makes a passage about
three times as likely to hold the answer. docs/reference/conversation-index.md has more.
"""

import numpy as np

from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.ranking.evidence import UNRELATED_COSINE, Evidence
from hilo.conversations.ranking.exchanges import Pool, Runs
from hilo.conversations.store import ASSISTANT, STEP, USER
from hilo.conversations.traits import Trait
from hilo.search.segment import Floats

_TRAITS = {
    Trait.SPECIFIC: 0.6,
    Trait.EXPLAINS: 0.5,
    Trait.EDIT: -0.6,
    Trait.FAILED: -0.9,
    Trait.PASTED: -1.0,
    Trait.ANNOUNCES: -1.2,
}
_PERIOD, _PROJECT, _NEWER = 2.5, 3.0, 0.15
_NEWER_FADES = 90 * 86_400
_RELATED = 0.25  # the least likeness that makes a thread worth showing


def scores_of(corpus: Corpus, pool: Pool, evidence: Evidence) -> Floats:
    """A score for each passage of the pool; minus infinity for one that has nothing to do with the query."""
    places = pool.places
    likeness, threads = _share(evidence.likeness[places]), chains(corpus, pool, Trait.GOES_ON)
    score = _by_words(pool, evidence) + _by_meaning(corpus, pool, evidence, likeness)
    score += _by_surroundings(corpus, pool, threads, likeness) + _by_kind(corpus, pool)
    score += _NEWER / (1 + (corpus.at[places].max() - corpus.at[places]) / np.float32(_NEWER_FADES))
    related = threads.best(likeness) >= _RELATED
    if evidence.leaning is not None:
        score += _PROJECT * evidence.leaning[places]
    if evidence.timely is not None:
        score += _PERIOD * evidence.timely[places]
        related |= evidence.timely[places]
    if not evidence.matches:  # only a date was asked about, and what was wanted then tells most
        opens = pool.messages.opens & (corpus.seq[places] == corpus.conversation[places])
        score += 1.0 * (pool.exchanges.opens & (corpus.speaker[places] == USER)) + 1.5 * opens
    return np.where(related, score, -np.inf).astype(np.float32)


def closing_replies(corpus: Corpus, pool: Pool) -> Mask:
    """The agent's last words in each exchange, which sum up what it found and did."""
    is_reply = corpus.speaker[pool.places] == ASSISTANT
    last = pool.exchanges.best((pool.messages.number * is_reply).astype(np.float32))
    closing: Mask = is_reply & (pool.messages.number == last)
    return closing


def chains(corpus: Corpus, pool: Pool, link: Trait) -> Runs:
    """Exchanges, each joined to the one before it if its prompt has that trait."""
    return Runs(pool.conversations.opens | (pool.exchanges.opens & ~corpus.have(link, pool.places)))


def _by_words(pool: Pool, evidence: Evidence) -> Floats:
    """How much of the query stands near a passage, in its exchange and in its conversation."""
    held = np.array([np.minimum(it.at(pool.places), 1) for it in evidence.matches]).reshape(-1, len(pool.places))
    values = np.array([it.value for it in evidence.matches], np.float32)
    passages = Runs(np.ones(len(pool.places), np.bool_))
    before, after = _carried(held, passages, pool, 0.8, 6), _carried(held, passages, pool, 0.7, 4, backwards=True)
    nearby = np.maximum(held, np.maximum(0.8 * before, 0.7 * after))
    score: Floats = (
        1.3 * _share(values @ nearby)
        + 1.5 * _share(values @ pool.exchanges.best(held))
        + 0.8 * _share(values @ pool.conversations.best(held))
    )
    return score


def _by_meaning(corpus: Corpus, pool: Pool, evidence: Evidence, likeness: Floats) -> Floats:
    """What a passage means when read with its prompt, and what its whole exchange means."""
    exchanges = pool.exchanges
    with_prompt, whole = likeness, exchanges.best(likeness)
    if (asked := evidence.vector) is not None:
        vectors = corpus.vectors_at(pool.places, len(asked))
        is_prompt = corpus.speaker[pool.places] == USER
        prompts = _unit(np.add.reduceat(vectors * is_prompt[:, None], exchanges.starts))[exchanges.number]
        sums = np.add.reduceat(vectors, exchanges.starts)
        with_prompt = np.where(vectors.any(axis=1), _closeness(vectors + 0.7 * prompts, asked), with_prompt)
        whole = np.where(sums[exchanges.number].any(axis=1), _closeness(sums, asked)[exchanges.number], whole)
    score: Floats = 0.8 * with_prompt + 0.6 * whole
    return score


def _by_surroundings(corpus: Corpus, pool: Pool, threads: Runs, likeness: Floats) -> Floats:
    exchanges, speaker = pool.exchanges, corpus.speaker[pool.places]
    has_failed = corpus.have(Trait.FAILED, pool.places)
    score: Floats = (
        1.1 * likeness
        + 0.6 * exchanges.best(likeness)
        + 0.3 * exchanges.best(likeness * (speaker == USER))
        + 1.3 * threads.best(likeness)
        + 1.7 * pool.conversations.best(likeness)
        # A list follows its heading, an answer its question, a second attempt the first, and a fix its error.
        + 0.4 * _carried(likeness, Runs(np.ones(len(likeness), np.bool_)), pool, 0.8, 4)
        + 0.8 * _carried(likeness, pool.messages, pool, 0.85, 6)
        + 0.6 * _carried(likeness, exchanges, pool, 0.7, 3)
        + 1.6 * _carried(likeness * has_failed, pool.messages, pool, 0.9, 8) * ((speaker == STEP) & ~has_failed)
    )
    return score


def _by_kind(corpus: Corpus, pool: Pool) -> Floats:
    """A long message or exchange has many chances to match, and each of its passages is less likely to be the point."""
    messages, exchanges, closes = pool.messages, pool.exchanges, closing_replies(corpus, pool)
    attempts = chains(corpus, pool, Trait.PERSISTS)
    is_last = exchanges.number == attempts.best(exchanges.number.astype(np.float32))
    is_first = exchanges.number == exchanges.number[attempts.starts][attempts.number]
    score: Floats = 0.7 * messages.opens + 0.8 * (corpus.speaker[pool.places] == USER)
    score += 0.6 * closes + 0.8 * (closes & is_last & ~is_first)  # the attempt that ended the complaints
    score -= 0.45 * np.log(messages.sizes)[messages.number] + 0.33 * np.log(exchanges.sizes)[exchanges.number]
    for trait, weight in _TRAITS.items():
        score += weight * corpus.have(trait, pool.places)
    return score


def _closeness(vectors: Floats, asked: Floats) -> Floats:
    return _share(np.maximum(_unit(vectors) @ asked - UNRELATED_COSINE, 0))


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return unit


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
