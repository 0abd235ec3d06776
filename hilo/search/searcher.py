"""Searching a tree."""

import sqlite3
import threading
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, tzinfo

import numpy as np

from hilo import clock
from hilo.errors import HiloError, UsageError
from hilo.index.embedders import Embedder
from hilo.index.vectors import VectorSizeError, packed
from hilo.index.writer import add_texts, in_memory
from hilo.memory.tree import Tree
from hilo.search.corpus import Corpus
from hilo.search.query import Query, parse
from hilo.search.ranking import rank
from hilo.search.results import Hit, SearchResult
from hilo.search.segment import Segment
from hilo.search.view import View

SCOPES = ("all", "knowledge", "history")
MAX_LIMIT = 100
MAX_QUERY_CHARS = 16_000


class Searcher:
    """Safe to share between threads. `watch` spares a long-lived process a look at every file for each search."""

    def __init__(self, tree: Tree, embedder: Embedder | None, *, watch: bool = False, zone: tzinfo = UTC) -> None:
        self._tree, self._embedder, self._zone = tree, embedder, zone
        self._view = View(tree, embedder, watch)
        self._lock = threading.Lock()

    def search(
        self, query: str, scope: str = "all", limit: int = 10, boosts: Mapping[str, float] | None = None
    ) -> SearchResult:
        """`boosts` multiplies the scores of the notes at the given paths."""
        _check(query, scope, limit)
        if self._embedder and not self._embedder.is_local:
            query = self._tree.masked(query)  # it is about to leave the machine
        parsed = _parsed(query, self._zone)
        try:
            return self._search(parsed, scope, limit, boosts or {})
        except (sqlite3.DatabaseError, ValueError, IndexError):  # damage that SQLite misses gives nonsense arrays
            with self._lock:
                self._view.distrust_snapshot()
            return self._search(parsed, scope, limit, boosts or {})

    def close(self) -> None:
        with self._lock:
            self._view.close()

    def _search(self, query: Query, scope: str, limit: int, boosts: Mapping[str, float]) -> SearchResult:
        with self._lock:
            self._view.current()
            obstacle = self._obstacle()
        vector = None
        if self._embedder and not obstacle:
            # Outside the lock, so that a slow server holds up no other search.
            try:
                (vector,) = packed(self._embedder.embed_query(query.meaning)[None])
            except HiloError as error:
                obstacle = str(error)
        with self._lock:
            corpus = self._view.current(look=False)
            obstacle, cosines = obstacle or self._obstacle(), None  # the snapshot may be another by now
            if vector and not obstacle:
                try:
                    cosines = corpus.cosines(vector)
                except VectorSizeError as error:
                    obstacle = str(error)
            hits = rank(corpus, query, cosines, scope, limit, boosts)
            notices = [f"Keywords only. {obstacle}"] if obstacle else []
            if cosines is not None and (waiting := np.count_nonzero(np.isnan(cosines) & corpus.live)):
                notices.append(f"Keywords only for {waiting:,} of {corpus.count:,} passages. Run `hilo index`.")
            if problems := self._view.problems:
                more = f" (`hilo index` lists {len(problems) - 1} more.)" if len(problems) > 1 else ""
                notices.append(f"Not searched: {problems[0]}{more}")
        return SearchResult("keyword" if obstacle else "hybrid", " ".join(notices) or None, hits)

    def _obstacle(self) -> str | None:
        """Why there can be no search by meaning."""
        if self._view.is_damaged:
            return "The index is damaged. Run `hilo index --rebuild`."
        if self._embedder is None:
            return "Semantic search is off."
        if self._view.model is None:
            return "The notes have no semantic index yet. Run `hilo index`."
        if self._view.model != self._embedder.name:
            return f"The index was made with {self._view.model}, not {self._embedder.name}. Run `hilo index`."
        return None


def search_texts(notes: Mapping[str, str], query: str, limit: int = 10) -> list[Hit]:
    """Keyword search over notes that are not on disk, given by path."""
    _check(query, "all", limit)
    parsed = _parsed(query, UTC)
    with closing(in_memory()) as db, closing(in_memory()) as nothing:
        add_texts(db, notes)
        return rank(Corpus(Segment(db), Segment(nothing), ()), parsed, None, "all", limit, {})


def _check(query: str, scope: str, limit: int) -> None:
    if not query.strip():
        raise UsageError("The query is empty.", "Say what to look for.")
    if len(query) > MAX_QUERY_CHARS:
        raise UsageError(f"The query is above {MAX_QUERY_CHARS:,} characters.", "Shorten it.")
    if scope not in SCOPES:
        raise UsageError(f"There is no scope {scope[:40]!r}.", "Use all, knowledge or history.")
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"The limit {limit} is out of range.", f"Use 1 to {MAX_LIMIT}.")


def _parsed(query: str, zone: tzinfo) -> Query:
    # An argument that was not valid UTF-8 holds lone surrogates, which no tokenizer accepts.
    return parse(query.encode(errors="replace").decode(), clock.now().astimezone(zone).date())
