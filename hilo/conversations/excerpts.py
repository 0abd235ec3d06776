"""Choosing the passages that fill a budget, and joining them into excerpts."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from hilo.capture.messages import Message
from hilo.conversations import passages
from hilo.conversations.corpus import Corpus
from hilo.conversations.exchanges import Pool
from hilo.memory.forgotten import Forgotten
from hilo.search.segment import Floats

_GAP = " … "
_EXCHANGE_HEADING_CHARS, _MESSAGE_HEADING_CHARS = 22, 26


@dataclass(frozen=True)
class Excerpt:
    message: Message
    text: str
    score: float


def excerpts(pool: Pool, corpus: Corpus, scores: Floats, forgotten: Forgotten, room: int, most: int) -> list[Excerpt]:
    """The best exchange first, each with its messages in order."""
    chosen = defaultdict[int, dict[int, dict[int, str]]](dict)
    best = dict[int, float]()
    for number in np.argsort(-scores, kind="stable").tolist():
        place, exchange = pool.places[number], int(pool.exchange[number])
        message, start = pool.messages[int(corpus.seq[place])], int(corpus.start[place])
        text = forgotten.masked(message.text, message.seq, start, start + int(corpus.chars[place]))
        if scores[number] <= 0 or sum(map(len, chosen.values())) >= most:
            break
        if passages.mark(text) != corpus.mark[place]:
            continue
        room -= len(text) + _EXCHANGE_HEADING_CHARS * (exchange not in chosen)
        room -= _MESSAGE_HEADING_CHARS * (message.seq not in chosen[exchange])
        if room < 0:
            break
        best.setdefault(exchange, float(scores[number]))
        chosen[exchange].setdefault(message.seq, {})[start] = text
    return [
        Excerpt(pool.messages[seq], _GAP.join(parts[start] for start in sorted(parts)), round(best[exchange], 4))
        for exchange, said in chosen.items()
        for seq, parts in sorted(said.items(), key=lambda it: (pool.messages[it[0]].at, it[0]))
    ]
