"""A tree's link graph as it is now: the links written in its notes, and each note's nearest neighbours."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from hilo.index.graph_cache import GraphCache
from hilo.index.parsing import read_note
from hilo.index.passages import gist, without_comments
from hilo.index.snapshot import Snapshot, digest, is_damage, recipe
from hilo.index.writer import wait_for_file_clock
from hilo.memory.links import Resolver
from hilo.memory.paths import is_contents_page
from hilo.memory.tree import Tree
from hilo.text import front_matter
from hilo.text.display import count
from hilo.text.link_syntax import Link, links_in

if TYPE_CHECKING:
    from hilo.index.nearest import Nearest

# Raise this when what is kept for a note, or how neighbours are chosen, changes.
FORMAT = 1
LINK, SIMILAR = "link", "similar"
NEIGHBOURS = 5
_TITLE_CHARS = 100
_ONLY_WRITTEN = "These are the written links only."


@dataclass(frozen=True, slots=True)
class Node:
    path: str
    title: str


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    target: str
    kind: str  # a link has a direction; a similar pair is listed once
    similarity: float | None = None


@dataclass(frozen=True)
class BrokenLink:
    path: str
    target: str


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    broken: list[BrokenLink]
    notice: str | None
    warnings: list[str]


def build(tree: Tree, kept: GraphCache, semantic: bool) -> Graph:
    listing, made_by = tree.list(), digest(f"{FORMAT} {recipe(tree)}").hex()[:8]
    stamps = {path: f"{made_by} {mark}" for path, mark in listing.notes.items()}
    notes = sorted(kept.values(LINK, stamps, lambda paths: _read(tree, paths)).items())
    # Targets are kept as written and resolved here, since a new or deleted note changes where they lead.
    resolver, edges, broken = Resolver(tree, stamps), [], []
    for path, (_, links, _) in notes:
        found = {link: resolver.note(path, link) for link in (Link(*it) for it in links)}
        edges += [Edge(path, note, LINK) for note in dict.fromkeys(found.values()) if note and note != path]
        broken += [BrokenLink(path, it.target) for it in found if not found[it] and resolver.is_broken(path, it)]
    similar, notice = (
        _similar(tree, kept, listing.notes) if semantic else ([], f"Semantic search is off. {_ONLY_WRITTEN}")
    )
    warnings = listing.problems + [problem for _, (_, _, problem) in notes if problem]
    return Graph([Node(path, title) for path, (title, _, _) in notes], edges + similar, broken, notice, warnings)


def _read(tree: Tree, paths: Sequence[str]) -> list[Any]:
    wait_for_file_clock()
    notes = []
    for path in paths:
        text, problem = read_note(tree, path)
        notes.append((_title(path, text), list(dict.fromkeys(link[:2] for link in links_in(text))), problem))
    return notes


def _title(path: str, text: str) -> str:
    """A note's title from its front matter, else its first line, else its file name."""
    fields, body = front_matter.fields_and_body(text)
    title = front_matter.values(fields).get("title", "")
    line = next((it for it in [title, *without_comments(body[:2_000]).split("\n")] if re.search(r"\w", it)), "")
    return gist(line.strip().lstrip("# "))[:_TITLE_CHARS] or path.rpartition("/")[2].rpartition(".")[0]


def _similar(tree: Tree, kept: GraphCache, marks: Mapping[str, str]) -> tuple[list[Edge], str | None]:
    no_vectors = f"The index has no vectors. {_ONLY_WRITTEN} `hilo index` adds similar notes."
    if (snapshot := Snapshot.open(tree)) is None:
        return [], no_vectors

    @cache
    def nearest() -> "Nearest":
        from hilo.index.nearest import Nearest

        return Nearest(snapshot.db)

    with closing(snapshot):
        about = snapshot.about
        if about.model is None or about.unembedded == about.passages > 0:
            return [], no_vectors
        stamps = dict.fromkeys(snapshot.marks, digest(f"{FORMAT} {about} {snapshot.marks}").hex())
        try:
            near = kept.values(SIMILAR, stamps, lambda paths: nearest().of(paths, NEIGHBOURS))
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            return [], f"The index is damaged. {_ONLY_WRITTEN} Run `hilo index --rebuild`."
    # The vector of a note that has changed since says nothing about it.
    indexed = {path for path, mark in marks.items() if snapshot.marks.get(path) == mark}
    behind = sum(not is_contents_page(path) for path in marks.keys() - indexed)
    lacking = count(behind, "changed note") if behind else count(about.unembedded, "passage")
    notice = f"Similarity leaves out {lacking} until `hilo index` has run." if behind or about.unembedded else None
    return list(_pairs(near, indexed)), notice


def _pairs(near: Mapping[str, list[tuple[str, float]]], indexed: set[str]) -> Iterator[Edge]:
    pairs = {
        (path, other) if path < other else (other, path): cosine
        for path in sorted(indexed)
        for other, cosine in near[path]
        if other in indexed
    }
    return (Edge(*pair, SIMILAR, cosine) for pair, cosine in pairs.items())
