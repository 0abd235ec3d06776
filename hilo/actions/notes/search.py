"""Searching an agent's notes: through the daemon's warm model if it runs, else here."""

import threading
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hilo.home import daemon_link
from hilo.memory.view import View
from hilo.recall import strength
from hilo.search import stamps
from hilo.search.results import SearchResult

if TYPE_CHECKING:
    from hilo.search.searcher import Searcher

# Long enough for the daemon to load its model or give up on a remote embedder.
_DAEMON_WAIT = 5


class WarmSearchers:
    """For long-lived processes: one searcher per agent, replaced when the settings that it depends on change."""

    def __init__(self) -> None:
        self._searchers: dict[tuple[str, str, bool], tuple[object, Searcher]] = {}
        self._lock = threading.Lock()

    def search(self, view: View, query: str, scope: str = "all", limit: int = 10) -> SearchResult:
        return _search_with(self.searcher(view), view, query, scope, limit)

    def searcher(self, view: View) -> "Searcher":
        # The inode tells an agent from an earlier one of the same name.
        basis = (view.tree, view.agent.settings, view.tree.root.stat().st_ino)
        key = (view.agent.name, view.tree.id, view.agent.settings.semantic)
        with self._lock:
            held_basis, searcher = self._searchers.get(key, (None, None))
            if searcher is None or held_basis != basis:
                if searcher:
                    searcher.close()
                searcher = _searcher(view, watch=True)
                self._searchers[key] = (basis, searcher)
            return searcher

    def close(self) -> None:
        with self._lock:
            while self._searchers:
                self._searchers.popitem()[1][1].close()


def search(
    view: View, query: str, scope: str = "all", limit: int = 10, warm: WarmSearchers | None = None
) -> SearchResult:
    """Search all of the view's trees."""
    trees = {} if view.tree_ids == [view.agent.tree.id] else {"trees": view.tree_ids}
    answer = daemon_link.ask(
        view.home, "search", _DAEMON_WAIT, agent=view.agent.name, query=query, scope=scope, limit=limit, **trees
    )
    if answer is not None:
        return result_from(answer)
    if warm:
        return warm.search(view, query, scope, limit)
    with closing(_searcher(view, watch=False)) as searcher:
        return _search_with(searcher, view, query, scope, limit)


def result_from(answer: Mapping[str, Any]) -> SearchResult:
    """A search result from the JSON that the daemon or the main node sends."""
    result, sources = SearchResult.from_json(answer), (hit.get("source") for hit in answer["hits"])
    return replace(result, hits=list(map(stamps.with_source, result.hits, sources)))


def _search_with(searcher: "Searcher", view: View, query: str, scope: str, limit: int) -> SearchResult:
    with stamps.reading(view) as stamper:
        result = searcher.search(query, scope, limit, strength.boosts_for(view), view.shared)
        return replace(result, hits=list(map(stamper.stamped, result.hits)))


def _searcher(view: View, watch: bool) -> "Searcher":
    from hilo.index.embedders import embedder_for
    from hilo.search.searcher import Searcher

    return Searcher(view.tree, embedder_for(view.home, view.agent.settings), watch=watch, zone=view.agent.settings.zone)
