"""Searching an agent's conversations. A hit's text is read from the messages and masked at the time of the query."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import reduce
from typing import NamedTuple

import numpy as np

from hilo import clock
from hilo.capture.messages import Message
from hilo.conversations import passages, vectors
from hilo.conversations.corpus import Mask
from hilo.conversations.one_text import room_beside
from hilo.conversations.ranking import reading, relevance
from hilo.conversations.ranking.answers import essentials
from hilo.conversations.ranking.evidence import best_first, gather, promise
from hilo.conversations.ranking.excerpts import Excerpt, Selection
from hilo.conversations.ranking.exchanges import pool_around
from hilo.conversations.ranking.reading import Reading
from hilo.conversations.ranking.relevance import NO_NOTES, Notes
from hilo.conversations.ranking.scores import scores_of
from hilo.conversations.results import ConversationHit, Excerpts
from hilo.errors import HiloError
from hilo.memory.view import View
from hilo.search.budget import DEFAULT_LIMIT, MOST_BY_DEFAULT
from hilo.search.query import Query, parse
from hilo.search.results import Mode
from hilo.search.segment import Floats

_SEEDS, _CANDIDATES = 20, 5_000
_CATCH_UP_SECONDS = 3
_FEW_PASSAGES = 100  # too few for missing vectors to be worth a notice


def search(
    view: View,
    query: str,
    *,
    project: int | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: int | None = DEFAULT_LIMIT,
    favoured: Mapping[int, float] | None = None,
    beside: Notes = NO_NOTES,
) -> Excerpts:
    """`project` is a project's id, or 0 for none, and `until` is the first moment that is left out.

    `favoured` gives some projects' ids a factor above 1. The notes `beside` the excerpts share the budget.
    """
    text = query.encode(errors="replace").decode()  # an argument that was not valid UTF-8 holds lone surrogates
    parsed = parse(text, clock.now().astimezone(view.agent.settings.zone).date())
    asked = _Search(view, text, parsed, project, since, until, favoured or {}, beside, limit)
    return reading.read(view, _CATCH_UP_SECONDS, asked.answer) or Excerpts()


class _Search(NamedTuple):
    view: View
    text: str
    query: Query
    project: int | None
    since: datetime | None
    until: datetime | None
    favoured: Mapping[int, float]
    beside: Notes
    limit: int | None

    def answer(self, at: Reading) -> Excerpts:
        corpus, query, allowed, vector = at.corpus, self.query, self._allowed(at), self._vector(at)
        evidence = gather(at.index, corpus, query, vector, allowed, self._leaning(at), self.view.agent.settings.zone)
        promising, notice = promise(corpus, evidence, allowed), self._shortfall(at)
        mode: Mode = "keyword" if vector is None else "hybrid"
        if not (seeds := self._seeds(at, promising)):
            return Excerpts([], notice, mode)
        pool = pool_around(seeds, at.reader, corpus, allowed)
        if (fit := relevance.fit_of(query, pool, evidence)) == "none":
            return Excerpts([], notice, mode)
        notice = " ".join(filter(None, (notice, relevance.caution(fit, self.text, query, pool, evidence)))) or None
        room = room_beside(self.beside.chars_worth_showing(query), (self.beside.notice, notice), self.limit)
        selection = Selection(at, pool, self.view.agent.settings.zone, room, self.limit or MOST_BY_DEFAULT)
        of_seeds = promising[pool.places] * np.isin(corpus.seq[pool.places], [it.seq for it in seeds])
        found = selection.excerpts(scores_of(corpus, pool, evidence), essentials(corpus, pool, of_seeds))
        return Excerpts([self._hit(at, it) for it in found], notice, mode)

    def _shortfall(self, at: Reading) -> str | None:
        """What the index lacks. A notice on the notes' index gives the same advice, so it is not given twice."""
        if not at.is_whole:
            return "Not all conversations are indexed yet. Run `hilo index`."
        embedder = vectors.embedder_of(self.view.agent)
        if embedder and len(at.corpus) > _FEW_PASSAGES and at.index.model() != embedder.edition:
            is_advised = "`hilo index" in (self.beside.notice or "")
            return None if is_advised else "Keywords only for conversations. Run `hilo index`."
        return None

    def _allowed(self, at: Reading) -> Mask | None:
        limits = []
        if self.project is not None:
            known = at.projects.get(self.project)
            limits.append(np.isin(at.corpus.project, at.projects.ids_of(known) if known else [self.project]))
        if self.since:
            limits.append(at.corpus.at >= int(self.since.timestamp()))
        if self.until:
            limits.append(at.corpus.at < math.ceil(self.until.timestamp()))
        return reduce(np.logical_and, limits) if limits else None

    def _leaning(self, at: Reading) -> Floats | None:
        if not self.favoured:
            return None
        of_project = np.zeros(max(0, *at.projects.by_id, int(at.corpus.project.max(initial=0))) + 1, np.float32)
        for its_id, project in at.projects.by_id.items():
            of_project[its_id] = self.favoured.get(project.id, 1) - 1
        leaning: Floats = of_project[at.corpus.project]
        return leaning

    def _vector(self, at: Reading) -> Floats | None:
        """None where only words count. Whoever asks for exact words would mistake a close passage for them."""
        embedder = vectors.embedder_of(self.view.agent)
        if embedder and at.index.model() == embedder.edition and self.query.meaning and not self.query.only_phrases:
            with suppress(HiloError):  # the notes' search tells what is wrong with the model
                return embedder.embed_query(self.query.meaning)
        return None

    def _seeds(self, at: Reading, promising: Floats) -> list[Message]:
        """The messages of the best passages that the caller may read, and that match as they read now."""
        corpus, seeds, refused = at.corpus, dict[int, Message](), set[int]()
        for place in best_first(promising, _CANDIDATES).tolist():
            if (seq := int(corpus.seq[place])) in seeds or seq in refused:
                continue
            if (message := next(iter(at.reader.read([seq])), None)) is None:
                refused.add(seq)
            elif self._still_matches(at, message, place):
                seeds[seq] = message
            if len(seeds) >= max(_SEEDS, self.limit or 0):
                break
        return list(seeds.values())

    def _still_matches(self, at: Reading, message: Message, place: int) -> bool:
        start, stop = int(at.corpus.start[place]), int(at.corpus.start[place]) + int(at.corpus.chars[place])
        if self.query.only_phrases:
            reach = max(map(len, self.query.phrases.values()))
            around = at.forgotten.masked(message.text, message.seq, max(0, start - reach), stop + reach)
            title = at.forgotten.masked(message.title or "", message.seq)
            return any(relevance.holds_any(it, self.query.phrases) for it in (around, title))
        shown = at.forgotten.masked(message.text, message.seq, start, stop)
        return passages.mark(shown) == at.corpus.mark[place] or relevance.holds_any(shown, self.query.labels)

    def _hit(self, at: Reading, excerpt: Excerpt) -> ConversationHit:
        message, project = excerpt.message, at.projects.get(excerpt.message.project)
        return ConversationHit(
            conversation=message.conversation,
            message_id=message.id,
            role=message.role,
            at=message.at.astimezone(self.view.agent.settings.zone).isoformat(timespec="seconds"),
            project=project.name if project else None,
            host=message.harness,
            text=excerpt.text,
            score=excerpt.score,
            seq=message.seq,
        )
