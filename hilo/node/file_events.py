"""File events. They are only hints that save waiting for the next rescan."""

import logging
import os
from collections.abc import Callable, Collection
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

log = logging.getLogger(__name__)

# Without the opened and closed events, which our own reading would raise.
_CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]

Folder = tuple[Path, bool]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, on_change: Callable[[Path], None]) -> None:
        self._on_change = on_change
        self._observer = Observer()
        self._observer.start()
        # With the inode, a folder that was deleted and made again counts as another.
        self._watches: dict[tuple[Folder, int], ObservedWatch | None] = {}

    def watch_only(self, folders: Collection[Folder]) -> None:
        """Watch just these folders, each a path and whether to include subfolders. A missing one is tried next call."""
        wanted = {(folder, inode) for folder in folders if (inode := _inode(folder[0]))}
        for key in self._watches.keys() - wanted:
            if watch := self._watches.pop(key):
                self._observer.unschedule(watch)
        for key in wanted - self._watches.keys():
            (path, recursive), _ = key
            try:
                self._watches[key] = self._observer.schedule(
                    self, str(path), recursive=recursive, event_filter=_CHANGES
                )
            except OSError as error:
                self._watches[key] = None
                log.warning("cannot watch %s (%s); the rescan covers it", path, error.strerror)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            self._on_change(Path(os.fsdecode(path)))

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(2)


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
