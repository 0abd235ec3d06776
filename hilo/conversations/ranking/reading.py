"""Opening the conversation index for one request: caught up, held still, and beside what the caller may read."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from hilo.conversations import index, store
from hilo.conversations.audience import Audience, has_messages
from hilo.conversations.corpus import Corpus
from hilo.conversations.masking import Masking
from hilo.conversations.ranking.exchanges import Reader
from hilo.conversations.store import Store
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View

_LOCK_WAIT = 2
_WARM_CORPORA = 4

Result = TypeVar("Result")
_warm: dict[Path, Corpus] = {}


@dataclass(frozen=True)
class Reading:
    index: Store
    corpus: Corpus
    reader: Reader
    forgotten: Masking
    projects: Projects
    is_whole: bool  # every message is indexed


def read(view: View, seconds: float, work: Callable[[Reading], Result]) -> Result | None:
    """Catch the index up for about that long, and do the work on it. None if the view gets no conversations."""
    agent = view.agent
    if not index.is_wanted(agent):
        return None
    with database.connect(view.home) as db:
        audience = Audience(db, view)
        if audience.is_shut_out or not has_messages(db, agent):
            return None

        def work_on(opened: Store) -> Result:
            is_whole = _caught_up(opened, db, view, seconds)
            forgotten = Masking.load(db, agent.tree.id, *view.tree_ids)
            with opened.reading():
                corpus, reader = _corpus(store.index_file(agent), opened), Reader(db, agent.name, audience)
                return work(Reading(opened, corpus, reader, forgotten, Projects.load(db), is_whole))

        with suppress(index.UnusableIndexError):
            return index.using(agent, work_on, _LOCK_WAIT)
        # A full or read-only disk must not end searching.
        with store.opened(None, 0) as in_memory:
            return work_on(in_memory)


def _caught_up(opened: Store, db: Database, view: View, seconds: float) -> bool:
    try:
        return index.catch_up(opened, db, view.agent, seconds)
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        return False  # another process is indexing, and what it has done so far can be read


def _corpus(file: Path, opened: Store) -> Corpus:
    """Loading takes as long as a search, so a process keeps the corpora that it used last."""
    corpus = _warm.pop(file, None)
    if corpus is None or corpus.blocks != opened.blocks():
        vectors = corpus.vectors if corpus else {}
        del corpus  # so that two are never in memory at once
        corpus = Corpus(opened, vectors)
    _warm[file] = corpus
    for unused in list(_warm)[:-_WARM_CORPORA]:
        _warm.pop(unused, None)
    return corpus
