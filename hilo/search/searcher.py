"""Searching a tree, alone or together with shared ones and notes folders."""

import sqlite3
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import UTC, tzinfo

import numpy as np

from hilo import clock
from hilo.errors import HiloError, UsageError
from hilo.index.embedders import SHARED_MODEL, Embedder, edition, may_embed
from hilo.index.vectors import VectorSizeError, packed
from hilo.index.writer import add_texts, in_memory
from hilo.memory.tree import Tree
from hilo.search.budget import DEFAULT_LIMIT
from hilo.search.corpus import Corpus, Stretch
from hilo.search.evidence import absent_phrases
from hilo.search.focus import Focus
from hilo.search.live_index import LiveIndex
from hilo.search.query import Query, parse
from hilo.search.ranking import rank
from hilo.search.results import Hit, SearchResult
from hilo.search.segment import Segment
from hilo.search.selection import Selection

MAX_LIMIT = 100
MAX_QUERY_CHARS = 16_000
TRY_UNQUOTED = "Without quotes, the search is looser."
_MOST_INDEXES = 16
# A session's searches and its prompts may see different trees, and take turns.
_MOST_MERGED = 2
_PHRASES_NAMED = 3
_NOT_INDEXED = "The notes have no semantic index yet."
_ANOTHER_MODEL = "Shared trees are searched by meaning only with the default local embedder."
_NOT_SENT = "A notes folder goes to a remote embedder only if it was added with --remote-embedder."


class Searcher:
    """Safe to share between threads. `watch` spares a long-lived process a look at every file for each search."""

    def __init__(self, tree: Tree, embedder: Embedder | None, *, watch: bool = False, zone: tzinfo = UTC) -> None:
        self._tree, self._embedder, self._zone, self._watch = tree, embedder, zone, watch
        self._indexes: dict[Tree, LiveIndex] = {}
        self._merged: list[tuple[list[Corpus], Corpus]] = []
        self._lock = threading.Lock()

    def search(
        self,
        query: str,
        scope: str = "all",
        limit: int | None = DEFAULT_LIMIT,
        boosts: Mapping[str, float] | None = None,
        shared: Sequence[Tree] = (),
        focus: Focus | None = None,
    ) -> SearchResult:
        """`boosts` multiplies the scores of the notes with the given labels. `shared` trees count for this search."""
        check_request(query, limit)
        if self._embedder and not self._embedder.is_local:
            query = self._tree.masked(query)  # it is about to leave the machine
        parsed, trees = _parsed(query, self._zone), [self._tree, *shared]
        try:
            return self._search(trees, parsed, scope, limit, boosts or {}, focus or Focus())
        except (sqlite3.DatabaseError, ValueError, IndexError):  # damage that SQLite misses gives nonsense arrays
            with self._lock:
                for index in self._indexes_of(trees):
                    index.distrust_snapshot()
            return self._search(trees, parsed, scope, limit, boosts or {}, focus or Focus())

    def close(self) -> None:
        with self._lock:
            self._watch, self._merged = False, []
            for index in self._indexes.values():
                index.close()

    def _search(
        self, trees: list[Tree], query: Query, scope: str, limit: int | None, boosts: Mapping[str, float], focus: Focus
    ) -> SearchResult:
        with self._lock:
            indexes = self._indexes_of(trees)
            for index in indexes:
                index.current()
            obstacle = self._obstacle(indexes)
        vector = None
        if self._embedder and not obstacle:
            # Outside the lock, so that a slow server holds up no other search.
            try:
                (vector,) = packed(self._embedder.embed_query(query.meaning)[None])
            except HiloError as error:
                obstacle = str(error)
        with self._lock:
            corpus = self._as_one([index.current(look=False) for index in indexes])
            obstacle, cosines = obstacle or self._obstacle(indexes), None  # a snapshot may be another by now
            if vector and not obstacle:
                try:
                    cosines = corpus.cosines(vector)
                except VectorSizeError as error:
                    obstacle = str(error)
            selection = Selection(corpus, scope, focus, boosts)
            absent = absent_phrases(corpus, query, selection.mask)
            # Whoever asks for exact words alone would take a passage that is merely close for one that has them.
            is_in_vain = query.only_phrases and len(absent) == len(query.phrases)
            hits = [] if is_in_vain else rank(corpus, query, cosines, selection, limit)
            notices = [_absence(absent, scope, bool(hits))] if absent else []
            if obstacle and (corpus.count or not obstacle.startswith(_NOT_INDEXED)):  # no notes need no index
                notices.append(f"Keywords only. {obstacle}")
            if cosines is not None and (waiting := np.count_nonzero(np.isnan(cosines) & corpus.live)):
                notices.append(f"Keywords only for {waiting:,} of {corpus.count:,} passages. {self._advice(trees)}")
            if problems := [problem for index in indexes for problem in index.problems]:
                more = f" (`hilo index` lists {len(problems) - 1} more.)" if len(problems) > 1 else ""
                notices.append(f"Not searched: {problems[0]}{more}")
        return SearchResult("keyword" if obstacle else "hybrid", " ".join(notices) or None, hits)

    def _indexes_of(self, trees: list[Tree]) -> list[LiveIndex]:
        for tree in trees:
            if tree not in self._indexes and (outdated := next((it for it in self._indexes if it.id == tree.id), None)):
                self._indexes.pop(outdated).close()  # the same tree, with earlier settings
            # Taken out and put back, so that the least lately used comes first.
            self._indexes[tree] = (
                self._indexes.pop(tree) if tree in self._indexes else LiveIndex(tree, self._embedder, self._watch)
            )
        most = _MOST_INDEXES + sum(it.scope == "folder" for it in self._indexes)
        while len(self._indexes) > most:  # an agent may serve thousands of users
            self._indexes.pop(next(iter(self._indexes))).close()
        return [self._indexes[tree] for tree in trees]

    def _as_one(self, corpora: list[Corpus]) -> Corpus:
        if len(corpora) == 1:
            return corpora[0]
        for parts, whole in self._merged:
            if parts == corpora:
                return whole
        whole = Corpus([stretch for corpus in corpora for stretch in corpus.stretches])
        self._merged = [(corpora, whole), *self._merged][:_MOST_MERGED]
        return whole

    def _obstacle(self, indexes: list[LiveIndex]) -> str | None:
        """Why there can be no search by meaning, or None if there can."""
        if any(index.is_damaged for index in indexes):
            return "The index is damaged. Run `hilo index --rebuild`."
        if self._embedder is None:
            return "Semantic search is off."
        if any(index.vectors_fit for index in indexes):
            return None
        if self._tree.scope != "agent" and self._embedder.name != SHARED_MODEL:
            return _ANOTHER_MODEL
        if indexes[0].model is None:
            return f"{_NOT_INDEXED} {self._run_index()}"
        return f"The index was made with {indexes[0].model}, not {edition(self._embedder)}. {self._run_index()}"

    def _advice(self, trees: list[Tree]) -> str:
        for tree in trees:
            if self._embedder and not may_embed(tree, self._embedder.name, self._embedder.is_local):
                return _NOT_SENT if tree.scope == "folder" else _ANOTHER_MODEL
        return self._run_index()

    def _run_index(self) -> str:
        return f"Run `hilo index -a {self._tree.root.name}`." if self._tree.scope == "agent" else "Run `hilo index`."


def search_texts(notes: Mapping[str, str], query: str, limit: int = 10) -> list[Hit]:
    """Keyword search over notes that are not on disk, given by path."""
    check_request(query, limit)
    parsed = _parsed(query, UTC)
    with closing(in_memory()) as db:
        add_texts(db, notes)
        corpus = Corpus([Stretch(Segment(db))])
        return rank(corpus, parsed, None, Selection(corpus, "all", Focus(), {}), limit)


def _absence(phrases: list[str], scope: str, has_hits: bool) -> str:
    named = " or ".join(f'"{phrase}"' for phrase in phrases[:_PHRASES_NAMED])
    more = f" or {len(phrases) - _PHRASES_NAMED} more" if len(phrases) > _PHRASES_NAMED else ""
    where = "" if scope == "all" else f" in {scope}"
    then = "The hits match other words or the meaning." if has_hits else TRY_UNQUOTED
    return f"No note{where} has the phrase {named}{more}. {then}"


def check_request(query: str, limit: int | None) -> None:
    if not query.strip():
        raise UsageError("The query is empty.", "Say what to look for.")
    if len(query) > MAX_QUERY_CHARS:
        raise UsageError(f"The query is above {MAX_QUERY_CHARS:,} characters.", "Shorten it.")
    if limit is not None and not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"The limit {limit} is out of range.", f"Use 1 to {MAX_LIMIT}.")


def _parsed(query: str, zone: tzinfo) -> Query:
    # An argument that was not valid UTF-8 holds lone surrogates, which no tokenizer accepts.
    return parse(query.encode(errors="replace").decode(), clock.now().astimezone(zone).date())
