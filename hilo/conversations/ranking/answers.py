"""What is shown whatever its score: the best match, with the answer to its question or the fix for its error."""

from collections.abc import Iterator

import numpy as np

from hilo.capture.steps.step import Step
from hilo.conversations.corpus import Corpus
from hilo.conversations.ranking.exchanges import Pool
from hilo.conversations.ranking.scores import chains, closing_replies
from hilo.conversations.store import STEP, USER
from hilo.conversations.traits import Trait
from hilo.search.segment import Floats
from hilo.text.tokens import words

_NEARLY_BEST = 0.85
_STEPS_OF_FIX = 3
_SAME_COMMAND = 0.7  # the share of a failed command's words that a later one must hold


def essentials(corpus: Corpus, pool: Pool, promise: Floats) -> list[int]:
    """Positions in the pool. `promise` is how well each of its passages matches by itself."""
    best = int(promise.argmax())
    found = [best, *_ends_of_exchange(corpus, pool, best)]
    errors = promise * corpus.have(Trait.FAILED, pool.places)
    if errors.max() >= _NEARLY_BEST * promise[best] > 0:
        error = int(errors.argmax())
        found += [error, *_fix(corpus, pool, error)]
    return found


def _ends_of_exchange(corpus: Corpus, pool: Pool, position: int) -> Iterator[int]:
    """The prompt and the closing reply. After a "Still broken", the last attempt's reply comes first."""
    exchanges, attempts = pool.exchanges, chains(corpus, pool, Trait.PERSISTS)
    if corpus.speaker[pool.places[first := int(exchanges.starts[exchanges.number[position]])]] == USER:
        yield first
    replies = closing_replies(corpus, pool) & pool.messages.opens
    yield from np.flatnonzero(replies & (attempts.number == attempts.number[position]))[-1:].tolist()
    yield from np.flatnonzero(replies & (exchanges.number == exchanges.number[position])).tolist()


def _fix(corpus: Corpus, pool: Pool, error: int) -> list[int]:
    """The last steps up to the one where the failed command worked; none if it never did."""
    is_later_step = pool.messages.opens & (corpus.speaker[pool.places] == STEP)
    is_later_step &= pool.conversations.number == pool.conversations.number[error]
    is_later_step[: error + 1] = False

    def step_at(position: int) -> Step | None:
        return Step.parse(pool.said[int(corpus.seq[pool.places[position]])].text)

    failed, since = step_at(error), []
    wanted = {word for word in words(failed.command if failed else "") if not word.isdigit()}
    for position in np.flatnonzero(is_later_step).tolist():
        if (step := step_at(position)) and step.outcome == "ok":
            since.append(position)
            if wanted and len(wanted.intersection(words(step.command))) >= _SAME_COMMAND * len(wanted):
                return since[-_STEPS_OF_FIX:]
    return []
