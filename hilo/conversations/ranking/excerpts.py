"""Choosing the passages that fill a budget, and joining them into excerpts."""

import heapq
from collections import defaultdict
from datetime import date, tzinfo
from typing import NamedTuple

import numpy as np

from hilo.capture.messages import Message
from hilo.conversations.one_text import chars_of_heading, chars_of_message
from hilo.conversations.ranking.exchanges import Pool
from hilo.conversations.ranking.reading import Reading
from hilo.conversations.traits import without_last_announcement
from hilo.memory.phrases import MARK
from hilo.search.segment import Floats
from hilo.text.patterns import regex
from hilo.text.sentences import Span
from hilo.text.terms import FUNCTION_WORDS
from hilo.text.tokens import words

_GAP = "…"
_FAR_BELOW = 4.5  # points under the best passage; what lies lower is left out, though there be room
_TRIED = 120
_REPETITION = 2.0  # points that a passage loses if all of its words are shown already
_LEAST_ROOM = 50
_SLACK = regex(r"[ \t]*\n\s*")
_SPACES = regex(r"[ \t]{3,}")

_Day = tuple[str, date, str | None]  # a conversation's messages of one day and project stand under one heading


class Excerpt(NamedTuple):
    message: Message
    text: str
    score: float


class Selection:
    """Passages of a pool that fit in `room` characters and come from at most `most` messages."""

    def __init__(self, at: Reading, pool: Pool, zone: tzinfo, room: int, most: int) -> None:
        self._at, self._pool, self._zone, self._room, self._most = at, pool, zone, room, most
        self._spans, self._texts = dict[int, list[Span]](), dict[int, str]()  # by `seq`
        self._days = defaultdict[_Day, list[int]](list)  # positions in the pool
        self._words_of, self._shown = dict[int, frozenset[str]](), set[str]()

    def excerpts(self, scores: Floats, essentials: list[int]) -> list[Excerpt]:
        """The best conversation first, each with its messages in the order in which they were said."""
        for position in dict.fromkeys(essentials):
            self._take(position)
        self._fill(scores, essentials)
        best = {day: max(0, float(scores[positions].max())) for day, positions in self._days.items()}
        return [
            Excerpt(self._pool.said[seq], self._texts[seq], round(best[day], 4))
            for day in sorted(best, key=lambda it: -best[it])
            for seq in dict.fromkeys(self._passage(it)[0].seq for it in sorted(self._days[day]))
        ]

    def _fill(self, scores: Floats, taken: list[int]) -> None:
        ranked = np.argsort(-scores, kind="stable")[: max(_TRIED, 3 * self._most)]
        ranked = ranked[scores[ranked] > scores.max() - _FAR_BELOW]
        # A passage's worth only falls as others are taken, so the top of the queue is the best once it is up to date.
        queue = [(-float(scores[it]), it) for it in ranked.tolist() if it not in taken]
        while queue and self._room > _LEAST_ROOM:
            _, position = heapq.heappop(queue)
            if not (novelty := self._novelty(position)):
                continue
            rank = _REPETITION * (1 - novelty) - float(scores[position])
            if queue and rank > queue[0][0]:
                heapq.heappush(queue, (rank, position))
            else:
                self._take(position)

    def _passage(self, position: int) -> tuple[Message, Span]:
        corpus, place = self._at.corpus, self._pool.places[position]
        start = int(corpus.start[place])
        return self._pool.said[int(corpus.seq[place])], (start, start + int(corpus.chars[place]))

    def _words(self, position: int) -> frozenset[str]:
        if position not in self._words_of:
            message, span = self._passage(position)
            found = set(words(self._text(message, [span]).replace(MARK, "")))
            self._words_of[position] = frozenset(found - FUNCTION_WORDS or found)
        return self._words_of[position]

    def _novelty(self, position: int) -> float:
        """The share of a passage's words that are not shown yet. An agent says a thing, sums it up and commits it."""
        return len(self._words(position) - self._shown) / max(1, len(self._words(position)))

    def _take(self, position: int) -> None:
        message, span = self._passage(position)
        seq, project = message.seq, self._at.projects.get(message.project)
        day = (message.conversation, message.at.astimezone(self._zone).date(), project.name if project else None)
        spans = sorted([*self._spans.get(seq, ()), span])
        text = self._text(message, spans)
        cost = chars_of_message(seq, message.role, text) + (0 if day in self._days else chars_of_heading(day[2]))
        if seq in self._texts:
            cost -= chars_of_message(seq, message.role, self._texts[seq])
        if cost <= self._room and self._words(position) and (seq in self._texts or len(self._texts) < self._most):
            self._room -= cost
            self._spans[seq], self._texts[seq] = spans, text
            self._days[day].append(position)
            self._shown |= self._words(position)

    def _text(self, message: Message, spans: list[Span]) -> str:
        """The spans without forgotten words or spare white space. A mark stands wherever words are left out."""
        pieces, reached = [], 0
        for start, stop in spans:
            between = message.text[reached:start]
            pieces += [f" {_GAP} " if between.strip() else between]
            pieces += [self._at.forgotten.masked(message.text, message.seq, start, reached := stop)]
        text = "".join(pieces)
        if message.text[reached:].strip():
            text += f" {_GAP}"
        elif message.role == "assistant":
            text = without_last_announcement(text)
        return _SPACES.sub("  ", _SLACK.sub("\n", text)).strip()
