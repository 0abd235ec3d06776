"""Choosing the passages that fill a budget, and joining them into excerpts."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from hilo.capture.messages import Message
from hilo.conversations.corpus import Corpus
from hilo.conversations.exchanges import Pool
from hilo.conversations.one_text import EXCHANGE_CHARS, chars_of_message
from hilo.conversations.traits import without_last_announcement
from hilo.memory.forgotten import Forgotten
from hilo.search.segment import Floats
from hilo.text.sentences import Span

_GAP = "…"
_FAR_BELOW = 4.5  # points under the best passage; what lies lower is left out, though there be room
_TRIED = 120
_SLACK = re.compile(r"[ \t]*\n\s*")
_SPACES = re.compile(r"[ \t]{3,}")


@dataclass(frozen=True)
class Excerpt:
    message: Message
    text: str
    score: float


class Selection:
    """Passages of a pool that fit in `room` characters and come from at most `most` messages."""

    def __init__(self, corpus: Corpus, pool: Pool, forgotten: Forgotten, room: int, most: int) -> None:
        self._corpus, self._pool, self._forgotten, self._room, self._most = corpus, pool, forgotten, room, most
        self._spans = dict[int, list[Span]]()  # by `seq`
        self._texts = dict[int, str]()
        self._exchanges = defaultdict[int, set[int]](set)

    def excerpts(self, scores: Floats, essentials: list[int]) -> list[Excerpt]:
        """The best exchange first, each with its messages in order."""
        ranked = np.argsort(-scores, kind="stable")[: max(_TRIED, 3 * self._most)]
        ranked = ranked[scores[ranked] > scores.max() - _FAR_BELOW]
        for position in dict.fromkeys([*essentials, *ranked.tolist()]):
            self._offer(position, is_essential=position in essentials)
        best = np.maximum.reduceat(np.maximum(scores, 0), self._pool.exchanges.starts)
        return [
            Excerpt(message, self._texts[message.seq], round(float(best[exchange]), 4))
            for exchange, seqs in sorted(self._exchanges.items(), key=lambda it: -best[it[0]])
            for message in sorted(map(self._pool.said.__getitem__, seqs), key=lambda it: (it.at, it.seq))
        ]

    def _offer(self, position: int, *, is_essential: bool) -> None:
        corpus, place = self._corpus, self._pool.places[position]
        message, start = self._pool.said[int(corpus.seq[place])], int(corpus.start[place])
        span, exchange = (start, start + int(corpus.chars[place])), int(self._pool.exchanges.number[position])
        is_new = message.seq not in self._spans
        if (is_new and len(self._spans) >= self._most) or not (alone := self._text(message, [span]).strip(f"{_GAP} ")):
            return
        # Hosts resend prompts, and agents repeat commands.
        if not is_essential and any(alone == text.strip(f"{_GAP} ") for text in self._texts.values()):
            return
        spans = sorted([*self._spans.get(message.seq, ()), span])
        text = self._text(message, spans)
        cost = chars_of_message(text) - (0 if is_new else chars_of_message(self._texts[message.seq]))
        if (cost := cost + EXCHANGE_CHARS * (exchange not in self._exchanges)) <= self._room:
            self._room -= cost
            self._spans[message.seq], self._texts[message.seq] = spans, text
            self._exchanges[exchange].add(message.seq)

    def _text(self, message: Message, spans: list[Span]) -> str:
        """The spans without forgotten words or spare white space. A mark stands wherever words are left out."""
        pieces, reached = [], 0
        for start, stop in spans:
            between = message.text[reached:start]
            pieces += [f" {_GAP} " if between.strip() else between]
            pieces += [self._forgotten.masked(message.text, message.seq, start, reached := stop)]
        text = "".join(pieces)
        if message.text[reached:].strip():
            text += f" {_GAP}"
        elif message.role == "assistant":
            text = without_last_announcement(text)
        return _SPACES.sub("  ", _SLACK.sub("\n", text)).strip()
