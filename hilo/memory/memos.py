"""What has been worked out from all of a tree's notes, kept until one of them changes.

Only code inside `Memos.in_use` gets anything kept. Everywhere else these functions look at the files each time.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from hilo.memory.tree import Listing, Tree

_MOST_TREES = 16

Value = TypeVar("Value")


class Watch(Protocol):
    def may_have_changed(self) -> bool: ...

    def close(self) -> None: ...


@dataclass
class _OfTree:
    watch: Watch
    listing: Listing = field(default_factory=Listing)
    is_doubted: bool = True
    # By name: the basis and the value. Replaced whole on a change, so that work under way cannot store into the new.
    values: dict[str, tuple[object, Any]] = field(default_factory=dict)
    # The same, for what outlasts a change.
    lasting: dict[str, tuple[object, Any]] = field(default_factory=dict)


class Memos:
    """Safe to share between threads."""

    def __init__(self, watch: Callable[[Tree], Watch]) -> None:
        self._watch = watch
        self._trees: dict[Tree, _OfTree] = {}
        self._lock = threading.Lock()

    @contextmanager
    def in_use(self, *, look: bool) -> Iterator[None]:
        """With `look`, the files are listed again, as a writer needs: a watch misses edits from another computer."""
        with self._lock:
            for held in self._trees.values() if look else ():
                held.is_doubted = True
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)

    def of(self, tree: Tree) -> _OfTree:
        with self._lock:
            # Taken out and put back, so that the least lately used comes first.
            held = self._trees.pop(tree) if tree in self._trees else _OfTree(self._watch(tree))
            self._trees[tree] = held
            if len(self._trees) > _MOST_TREES:
                self._trees.pop(next(iter(self._trees))).watch.close()
            if held.watch.may_have_changed() or held.is_doubted:
                held.is_doubted = True  # it stays so if the listing fails
                if (now := tree.list()) != held.listing:
                    held.listing, held.values = now, {}
                held.is_doubted = not now.notes  # mounting the notes' disk raises no event
            return replace(held)


_in_use = ContextVar[Memos | None]("memos", default=None)


def listing(tree: Tree) -> Listing:
    """`tree.list()`. Callers must not change it."""
    return memos.of(tree).listing if (memos := _in_use.get()) else tree.list()


def kept(tree: Tree, name: str, compute: Callable[[], Value], basis: object = None) -> Value:
    """The result of `compute`, which depends on the tree's notes and on `basis` alone. Callers must not change it."""
    return _from(memos.of(tree).values if (memos := _in_use.get()) else {}, name, compute, basis)


def lasting(tree: Tree, name: str, compute: Callable[[], Value], basis: object) -> Value:
    """Like `kept`, for a result that depends on `basis` alone, and so outlasts changes to the notes."""
    return _from(memos.of(tree).lasting if (memos := _in_use.get()) else {}, name, compute, basis)


def of_each_note(tree: Tree, name: str, compute: Callable[[str], Value], basis: object = None) -> dict[str, Value]:
    """A value for each note, by its path in order. `compute` depends on that note and on `basis` alone."""
    marks, known = listing(tree).notes, lasting(tree, name, dict[str, tuple[str, Value]], basis)
    now = {
        path: held if (held := known.get(path)) and held[0] == mark else (mark, compute(path))
        for path, mark in sorted(marks.items())
    }
    known.clear()
    known.update(now)
    return {path: value for path, (_, value) in now.items()}


def _from(values: dict[str, tuple[object, Any]], name: str, compute: Callable[[], Value], basis: object) -> Value:
    if (held := values.get(name)) is None or (held[0] is not basis and held[0] != basis):
        held = values[name] = (basis, compute())
    value: Value = held[1]
    return value
