"""Asking the link graph for its hubs, a note's neighbours, or the way from one note to another."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches

from hilo.actions.organise.relink import whole_graph
from hilo.errors import UsageError
from hilo.index.graph import LINK, SIMILAR, Graph
from hilo.memory import paths
from hilo.memory.references import NoSuchNoteError, spellings
from hilo.memory.view import View

LINK_OUT, LINK_IN = "link out", "link in"
_RELATIONS = (LINK_OUT, LINK_IN, SIMILAR)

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


def hubs(view: View, limit: int = 10) -> Hubs:
    """The notes with the most links, then the most similar notes. Contents pages do not count."""
    if limit < 1:
        raise UsageError("The limit is below 1.", "Ask for at least one hub.")
    web, found = _Web(whole_graph(view)), []
    pages = set(filter(paths.is_contents_page, web.titles))
    for path in web.around.keys() - pages:
        relations = [relation for other, it in web.around[path].items() if other not in pages for relation in it]
        if relations:
            found.append(Hub(path, web.titles[path], *map(relations.count, (LINK_IN, LINK_OUT, SIMILAR))))
    found.sort(key=lambda hub: (-hub.links_in - hub.links_out, -hub.similar, hub.path))
    return Hubs(found[:limit], web.graph.notice, web.graph.warnings)


def neighbours(view: View, path: str) -> Neighbours:
    """A note's links out, its links in, then its similar notes, the nearest first."""
    web = _Web(whole_graph(view))
    path = web.note(path)
    found = [web.neighbour(path, other) for other in web.around[path]]
    found.sort(key=lambda it: (_RELATIONS.index(it.relations[0]), -(it.similarity or 0), it.path))
    return Neighbours(path, web.titles[path], found, web.graph.notice, web.graph.warnings)


def path_between(view: View, a: str, b: str) -> Route:
    """The best route: fewest contents pages, then fewest steps, then most written links. Links go both ways."""
    web = _Web(whole_graph(view))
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


class _Web:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.titles = graph, {node.path: node.title for node in graph.nodes}
        self.around: dict[str, Around] = defaultdict(dict)
        for edge in graph.edges:
            there, back = (LINK_OUT, LINK_IN) if edge.kind == LINK else (SIMILAR, SIMILAR)
            self.around[edge.source].setdefault(edge.target, {})[there] = edge.similarity
            self.around[edge.target].setdefault(edge.source, {})[back] = edge.similarity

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
