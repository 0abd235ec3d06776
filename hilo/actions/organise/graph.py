"""Asking the link graph for its hubs, a note's neighbours, or the way from one note to another."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import islice

from hilo.actions.organise.relink import whole_graph
from hilo.errors import UsageError
from hilo.index.graph import LINK, SIMILAR, Edge, Graph, Node
from hilo.index.indexer import snapshot_mark
from hilo.memory import memos, paths
from hilo.memory.references import NoSuchNoteError, spellings
from hilo.memory.view import View

LINK_OUT, LINK_IN = "link out", "link in"
_RELATIONS = (LINK_OUT, LINK_IN, SIMILAR)
_BESIDE_A_HUB = 6

Around = dict[str, dict[str, float | None]]  # the notes around one, each with its relations and their similarity


@dataclass(frozen=True)
class Hub:
    path: str
    title: str
    links_in: int
    links_out: int
    similar: int


@dataclass(frozen=True)
class Hubs:
    hubs: list[Hub]
    notice: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Neighbour:
    path: str
    title: str
    relations: tuple[str, ...]  # link out, link in, similar
    similarity: float | None


@dataclass(frozen=True)
class Neighbours:
    path: str
    title: str
    neighbours: list[Neighbour]
    notice: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Route:
    steps: list[Neighbour]  # both ends included, each as a neighbour of the one before; empty if there is no way
    notice: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Sketch:
    """As much of the graph as can be drawn, with all of its broken links."""

    graph: Graph
    notes: int  # in the whole graph
    with_contents: bool


def hubs(view: View, limit: int = 10) -> Hubs:
    """The notes with the most links, then the most similar notes. Contents pages do not count."""
    if limit < 1:
        raise UsageError("The limit is below 1.", "Ask for at least one hub.")
    web, found = _web(view), []
    pages = set(filter(paths.is_contents_page, web.titles))
    for path in web.around.keys() - pages:
        relations = [relation for other, it in web.around[path].items() if other not in pages for relation in it]
        if relations:
            found.append(Hub(path, web.titles[path], *map(relations.count, (LINK_IN, LINK_OUT, SIMILAR))))
    found.sort(key=lambda hub: (-hub.links_in - hub.links_out, -hub.similar, hub.path))
    return Hubs(found[:limit], web.graph.notice, web.graph.warnings)


def neighbours(view: View, path: str) -> Neighbours:
    """A note's links out, its links in, then its similar notes, the nearest first."""
    web = _web(view)
    path = web.note(path)
    return Neighbours(path, web.titles[path], web.neighbours(path), web.graph.notice, web.graph.warnings)


def sketch(view: View, most: int, with_contents: bool | None = None) -> Sketch:
    """The most connected notes, each with a few neighbours.

    Unasked, contents pages count where all notes fit, or where no other note has a link.
    """
    web = _web(view)
    if with_contents is None:
        with_contents = len(web.titles) <= most or not web.has_links_of_notes
    chosen = dict[str, None]()
    for path in islice(web.busiest(with_contents), most):
        if len(chosen) >= most:
            break
        others = (it for it in web.around[path] if with_contents or not paths.is_contents_page(it))
        chosen |= dict.fromkeys([path, *islice(others, min(_BESIDE_A_HUB, most - len(chosen) - 1))])
    return Sketch(web.among(sorted(chosen)), len(web.titles), with_contents)


def part_of(view: View, notes: Sequence[str]) -> Graph:
    """The graph of these notes alone."""
    return _web(view).among(notes)


def path_between(view: View, a: str, b: str) -> Route:
    """The best route: fewest contents pages, then fewest steps, then most written links. Links go both ways."""
    web = _web(view)
    start, goal = web.note(a), web.note(b)
    pages = set(filter(paths.is_contents_page, web.titles))
    queue, came_from = [(0, 0, 0, start, start)], dict[str, str]()
    while queue and goal not in came_from:
        detours, steps, guesses, path, previous = heapq.heappop(queue)
        if path not in came_from:
            came_from[path] = previous
            for other in (it for it in web.around[path] if it not in came_from):
                is_guess = web.around[path][other].keys() == {SIMILAR}
                heapq.heappush(queue, (detours + (path in pages), steps + 1, guesses + is_guess, other, path))
    way = [goal] if goal in came_from else []
    while way and way[-1] != start:
        way.append(came_from[way[-1]])
    return Route([web.neighbour(came_from[path], path) for path in reversed(way)], web.graph.notice, web.graph.warnings)


def _web(view: View) -> "_Web":
    basis = (snapshot_mark(view.tree), view.agent.settings.semantic)
    return memos.kept(view.tree, "graph", lambda: _Web(whole_graph(view)), basis)


class _Web:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.titles = graph, {node.path: node.title for node in graph.nodes}
        self.around: dict[str, Around] = defaultdict(dict)
        for edge in graph.edges:
            there, back = (LINK_OUT, LINK_IN) if edge.kind == LINK else (SIMILAR, SIMILAR)
            self.around[edge.source].setdefault(edge.target, {})[there] = edge.similarity
            self.around[edge.target].setdefault(edge.source, {})[back] = edge.similarity
        self.neighbours, self.busiest = cache(self._neighbours), cache(self._busiest)

    @cached_property
    def has_links_of_notes(self) -> bool:
        links = (it for it in self.graph.edges if it.kind == LINK)
        return any(not (paths.is_contents_page(it.source) or paths.is_contents_page(it.target)) for it in links)

    def among(self, notes: Sequence[str]) -> Graph:
        notes = [it for it in notes if it in self.titles]
        pairs = [(a, b, self.around[a].get(b, {})) for a in notes for b in notes]
        edges = [Edge(a, b, LINK) for a, b, it in pairs if LINK_OUT in it]
        edges += [Edge(a, b, SIMILAR, it[SIMILAR]) for a, b, it in pairs if SIMILAR in it and a < b]
        return replace(self.graph, nodes=[Node(it, self.titles[it]) for it in notes], edges=edges)

    def _neighbours(self, path: str) -> list[Neighbour]:
        found = [self.neighbour(path, other) for other in self.around[path]]
        return sorted(found, key=lambda it: (_RELATIONS.index(it.relations[0]), -(it.similarity or 0), it.path))

    def _busiest(self, with_contents: bool) -> list[str]:
        """The notes that have a neighbour, those with the most first. Contents pages lead, or are left out."""
        pages = set(filter(paths.is_contents_page, self.titles))
        hidden = set[str]() if with_contents else pages
        degrees = {it: len(self.around[it].keys() - hidden) for it in self.titles if it not in hidden}
        return sorted(filter(degrees.get, degrees), key=lambda it: (it not in pages, -degrees[it], it))

    def neighbour(self, path: str, other: str) -> Neighbour:
        found = self.around[path].get(other, {})
        return Neighbour(other, self.titles[other], tuple(it for it in _RELATIONS if it in found), found.get(SIMILAR))

    def note(self, path: str) -> str:
        """Resolve a path, which may start with `memory/` and may leave out `.md`."""
        path = paths.checked(path)
        for spelling in (*spellings(path), f"{path}.md"):
            if spelling in self.titles:
                return spelling
        moved = [note for note in self.titles if note.endswith(f"/{path.rpartition('/')[2]}")]
        raise NoSuchNoteError(path, moved or get_close_matches(path, self.titles, n=1))
