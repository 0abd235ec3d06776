"""Knowing that a tree has not changed, without looking at its files.

Linux queues an inotify event before the write that caused it returns. Emptying that queue at the start of a search
is therefore exact, which a watching thread cannot be, and it costs nothing while nobody searches.
"""

import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

from hilo.memory.folders import NotesUnavailableError, identity_of
from hilo.memory.tree import Tree

# Events do not cover everything: a write by another machine to a network folder, or through a hard link.
_TRUST_SECONDS = 60


class _Queue:
    """The process's one inotify instance, of which a user may have only 128."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._inotify: Any = None
        self._watchers: defaultdict[int, set[Watch]] = defaultdict(set)

    def add(self, folder: str, watch: "Watch") -> int:
        from inotify_simple import INotify, flags

        self._inotify = self._inotify or INotify()
        written = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        moved = flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF
        descriptor: int = self._inotify.add_watch(folder, written | moved | flags.ONLYDIR)
        self._watchers[descriptor].add(watch)
        return descriptor

    def remove(self, descriptor: int, watch: "Watch") -> None:
        self._watchers[descriptor].discard(watch)
        if not self._watchers[descriptor]:
            del self._watchers[descriptor]
            with suppress(OSError):  # the folder is gone, and its watch with it
                self._inotify.rm_watch(descriptor)

    def deliver(self) -> None:
        for descriptor in {event.wd for event in self._inotify.read(timeout=0)} if self._inotify else ():
            overflowed = descriptor < 0
            for watch in set().union(*self._watchers.values()) if overflowed else self._watchers.get(descriptor, ()):
                watch.trusted_until = 0


_queue = _Queue()


class Watch:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._descriptors: set[int] = set()
        self._has_all = False
        self._identity: str | None = None
        self.trusted_until = 0.0

    def may_have_changed(self) -> bool:
        """Whether a note may have changed since the last call. Always true where the system cannot tell."""
        if sys.platform != "linux":
            return True
        # No event tells of a disk that is mounted over the notes, or of a folder above them that is moved.
        identity, self._identity = self._identity, identity_of(self._tree.memory)
        with _queue.lock:
            _queue.deliver()
            if time.monotonic() < self.trusted_until and identity == self._identity:
                return False
            before, self._descriptors, self._has_all = self._descriptors, set(), True
            try:
                # Each is watched before it is looked into, so that no folder can appear unseen between the two.
                self._tree.visit_folders(self._add)
                self.trusted_until = time.monotonic() + _TRUST_SECONDS if self._has_all else 0
            except (OSError, NotesUnavailableError):
                self.trusted_until = 0
            for descriptor in before - self._descriptors:
                _queue.remove(descriptor, self)
            return True

    def close(self) -> None:
        with _queue.lock:
            while self._descriptors:
                _queue.remove(self._descriptors.pop(), self)
            self.trusted_until = 0

    def _add(self, folder: str) -> None:
        try:
            self._descriptors.add(_queue.add(folder, self))
        except OSError:
            self._has_all = False  # out of watches, or the folder has just gone: look at the files each time
