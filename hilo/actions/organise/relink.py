"""Bringing the link graph up to the notes. No note is written to."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from hilo.errors import BusyError, HiloError
from hilo.home import database, locks
from hilo.home.files import make_folder
from hilo.index.graph import LINK, BrokenLink, Edge, Graph, build
from hilo.index.graph_cache import GraphCache, Progress
from hilo.memory import revisions
from hilo.memory.view import View

_REPORTED = "reported"


@dataclass(frozen=True)
class Relinked:
    notes: int
    notes_read: int  # the others were unchanged, or done before an interruption
    links: int
    similar: int
    added: list[Edge]  # since the last relink
    removed: list[Edge]
    broken: list[BrokenLink]
    notice: str | None
    warnings: list[str]
    dry_run: bool


def relink(view: View, *, dry_run: bool = False, progress: Progress | None = None) -> Relinked:
    _recover(view)
    if dry_run:
        return _relink(view, GraphCache(view.tree, saves=False, progress=progress), dry_run)
    try:
        with _saving(view, wait=600, progress=progress) as kept:
            return _relink(view, kept, dry_run)
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise HiloError(
            f"Cannot write the graph in {view.tree.runtime}: {reason}.",
            "Check the disk's free space and the folder's permissions, then run `hilo relink`.",
        ) from None


def whole_graph(view: View) -> Graph:
    """The graph of the notes as they are now. New results are cached if the index's lock is free."""
    _recover(view)
    with suppress(BusyError, OSError, sqlite3.Error), _saving(view, wait=0) as kept:
        return build(view.tree, kept, view.agent.settings.semantic)
    return build(view.tree, GraphCache(view.tree, saves=False), view.agent.settings.semantic)


def _relink(view: View, kept: GraphCache, dry_run: bool) -> Relinked:
    graph = build(view.tree, kept, view.agent.settings.semantic)
    now = {(edge.source, edge.target, edge.kind): edge for edge in graph.edges}
    before = {tuple(edge) for _, edges in kept.stored(_REPORTED).values() for edge in edges}
    if before != now.keys():
        kept.save(_REPORTED, {"edges": ("", list(now))})
    links = sum(edge.kind == LINK for edge in graph.edges)
    return Relinked(
        notes=len(graph.nodes),
        notes_read=kept.computed[LINK],
        links=links,
        similar=len(graph.edges) - links,
        added=[edge for key, edge in now.items() if key not in before],
        removed=[Edge(*key) for key in sorted(before - now.keys())],
        broken=graph.broken,
        notice=graph.notice,
        warnings=graph.warnings,
        dry_run=dry_run,
    )


@contextmanager
def _saving(view: View, wait: float, progress: Progress | None = None) -> Iterator[GraphCache]:
    """A cache that saves, under the index's lock, because a purge holds that lock while it empties the folder."""
    make_folder(view.tree.runtime)
    with locks.hold(view.tree.runtime / "index.lock", f"indexing {view.tree.id}", wait):
        yield GraphCache(view.tree, saves=True, progress=progress)


def _recover(view: View) -> None:
    with database.connect(view.home) as db:
        revisions.recover(view.home, db, [view.tree.id])
