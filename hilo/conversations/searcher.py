"""Searching an agent's conversations. A hit's text is read from the messages and masked at the time of the query."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import TypeVar

import numpy as np

from hilo import clock
from hilo.capture.messages import Message, Role
from hilo.conversations import index, ranking, store
from hilo.conversations.audience import Audience
from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.excerpts import excerpts
from hilo.conversations.exchanges import Reader, pool_around
from hilo.conversations.one_text import room_for
from hilo.conversations.results import ConversationHit, Excerpts
from hilo.conversations.store import Store
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.forgotten import Forgotten
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.search.budget import DEFAULT_LIMIT, MOST_BY_DEFAULT
from hilo.search.query import Query, parse
from hilo.text.tokens import stems

_SEEDS, _CANDIDATES = 30, 5_000
_CATCH_UP_SECONDS, _HOOK_CATCH_UP_SECONDS = 5, 0.2
_LOCK_WAIT = 2
_WARM_CORPORA = 4

Result = TypeVar("Result")
_warm: dict[Path, Corpus] = {}


def search(
    view: View,
    query: str,
    *,
    project: int | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> Excerpts:
    """`project` is a project's id, or 0 for none, and `until` is the first moment that is left out."""
    today = clock.now().astimezone(view.agent.settings.zone).date()
    # An argument that was not valid UTF-8 holds lone surrogates.
    parsed = parse(query.encode(errors="replace").decode(), today)
    found = _reading(view, _CATCH_UP_SECONDS, lambda it: it.search(parsed, it.allowed(project, since, until), limit))
    return found or Excerpts()


def holding(view: View, words: str, *, project: int | None, role: Role = "tool", limit: int = 10) -> list[Message]:
    """The newest messages, masked, that hold all of the words in any order. No model is loaded."""
    return _reading(view, _HOOK_CATCH_UP_SECONDS, lambda it: it.holding(words, project, role, limit)) or []


@dataclass(frozen=True)
class _Reading:
    """One request's look at the index and the messages."""

    view: View
    index: Store
    corpus: Corpus
    reader: Reader
    forgotten: Forgotten
    projects: Projects
    is_whole: bool

    def allowed(self, project: int | None, since: datetime | None, until: datetime | None) -> Mask | None:
        limits = []
        if project is not None:
            known = self.projects.get(project)
            limits.append(np.isin(self.corpus.project, self.projects.ids_of(known) if known else [project]))
        if since:
            limits.append(self.corpus.at >= int(since.timestamp()))
        if until:
            limits.append(self.corpus.at < int(until.timestamp()))
        return reduce(np.logical_and, limits) if limits else None

    def search(self, query: Query, allowed: Mask | None, limit: int | None) -> Excerpts:
        corpus = self.corpus
        notice = None if self.is_whole else "Older conversations are not indexed yet. Run `hilo index`."
        own = ranking.own_scores(corpus, ranking.matches_of(self.index, corpus, query), allowed)
        if not (seeds := self.reader.first(corpus.seq[ranking.best_first(own, _CANDIDATES)].tolist(), _SEEDS)):
            return Excerpts([], notice)
        pool = pool_around(seeds, self.reader, corpus, allowed)
        scores = ranking.in_context(pool, own)
        found = excerpts(pool, corpus, scores, self.forgotten, room_for(limit), limit or MOST_BY_DEFAULT)
        return Excerpts([self._hit(it.message, it.text, it.score) for it in found], notice)

    def holding(self, words: str, project: int | None, role: Role, limit: int) -> list[Message]:
        corpus, allowed = self.corpus, self.allowed(project, None, None)
        if not (terms := set(stems(words).split())):
            return []
        postings = sorted((corpus.postings(self.index, term)[0] for term in terms), key=len)
        rarest = postings[0][corpus.speaker[postings[0]] == store.SPEAKERS[role]]
        rarest = rarest if allowed is None else rarest[allowed[rarest]]
        for places in postings[1:]:
            rarest = rarest[np.isin(corpus.seq[rarest], corpus.seq[places])]
        newest = corpus.seq[rarest[np.argsort(corpus.at[rarest], kind="stable")[::-1]]].tolist()
        shown = (replace(it, text=self.forgotten.masked(it.text, it.seq)) for it in self.reader.first(newest, limit))
        return [it for it in shown if terms <= set(stems(it.text).split())]

    def _hit(self, message: Message, text: str, score: float) -> ConversationHit:
        project = self.projects.get(message.project)
        return ConversationHit(
            conversation=message.conversation,
            message_id=message.id,
            role=message.role,
            at=message.at.astimezone(self.view.agent.settings.zone).isoformat(timespec="seconds"),
            project=project.name if project else None,
            host=message.harness,
            text=text,
            score=score,
            seq=message.seq,
        )


def _reading(view: View, seconds: float, work: Callable[[_Reading], Result]) -> Result | None:
    """Catch the index up for about that long, and do the work on it. None if the view gets no conversations."""
    agent = view.agent
    if agent.settings.on_main_node or not agent.settings.conversation_search:
        return None
    with database.connect(view.home) as db:
        audience = Audience(db, view)
        if audience.is_shut_out or not db.execute("SELECT 1 FROM messages WHERE agent = ?", (agent.name,)).fetchone():
            return None

        def read(opened: Store) -> Result:
            is_whole = _caught_up(opened, db, view, seconds)
            forgotten = Forgotten.load(db, agent.tree.id, *view.tree_ids)
            with opened.reading():
                corpus, reader = _corpus(store.index_file(agent), opened), Reader(db, agent.name, audience)
                return work(_Reading(view, opened, corpus, reader, forgotten, Projects.load(db), is_whole))

        with suppress(index.UnusableIndexError):
            return index.using(agent, read, _LOCK_WAIT)
        # A full or read-only disk must not end searching.
        with store.opened(None, 0) as in_memory:
            return read(in_memory)


def _caught_up(opened: Store, db: Database, view: View, seconds: float) -> bool:
    try:
        return index.catch_up(opened, db, view.agent, seconds)
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        return False  # another process is indexing, and what it has done so far can be read


def _corpus(file: Path, opened: Store) -> Corpus:
    corpus = _warm.pop(file, None)
    if corpus is None or corpus.blocks != opened.blocks():
        vectors = corpus.vectors if corpus else {}
        del corpus  # so that two are never in memory at once
        corpus = Corpus(opened, vectors)
    _warm[file] = corpus
    for unused in list(_warm)[:-_WARM_CORPORA]:
        _warm.pop(unused, None)
    return corpus
