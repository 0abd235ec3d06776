"""Knowing that a tree has not changed, without looking at its files.

Linux queues an inotify event before the write that caused it returns. Emptying that queue at the start of a search
is therefore exact, which a watching thread cannot be, and it costs nothing while nobody searches.
"""

import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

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
        self.trusted_until = 0.0

    def may_have_changed(self) -> bool:
        """Whether a note may have changed since the last call. Always true where the system cannot tell."""
        if sys.platform != "linux":
            return True
        with _queue.lock:
            _queue.deliver()
            if time.monotonic() < self.trusted_until:
                return False
            before, self._descriptors = self._descriptors, set()
            try:
                self._watch_folders()
                self.trusted_until = time.monotonic() + _TRUST_SECONDS
            except OSError:
                self.trusted_until = 0  # out of watches, or a folder has just gone: look at the files each time
            for descriptor in before - self._descriptors:
                _queue.remove(descriptor, self)
            return True

    def close(self) -> None:
        with _queue.lock:
            while self._descriptors:
                _queue.remove(self._descriptors.pop(), self)
            self.trusted_until = 0

    def _watch_folders(self) -> None:
        self._descriptors.add(_queue.add(str(self._tree.root), self))
        folders = [str(self._tree.memory)] if self._tree.memory.is_dir() else []
        while folders:
            # Watch first, then look inside, so that no folder can appear unseen between the two.
            self._descriptors.add(_queue.add(folder := folders.pop(), self))
            with os.scandir(folder) as entries:
                folders += [each.path for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]
