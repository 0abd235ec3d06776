"""Putting a folder in a home's place with one rename, so that the home is always wholly old or wholly new."""

import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hilo import clock
from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.exchange import exchange, sync_all
from hilo.home.files import HALF_WRITTEN, make_folder, sync, write_atomically
from hilo.home.layout import Home

_BY_HAND = "Move it aside yourself, restore again, and move its keys/ and backups/ over."
_STAGE_NAMES = {"home", "swap", "lock", HALF_WRITTEN}


@dataclass(frozen=True)
class Stage:
    """A folder beside the home, and so on the same disk."""

    home: Home

    @property
    def folder(self) -> Path:
        return self.home.root.with_name(f"{self.home.root.name}.restoring")

    @property
    def new(self) -> Home:
        return Home(self.folder / "home")

    @property
    def _swap_note(self) -> Path:
        """Holds the new folder's inode, which tells whether the swap took place, and the name for the old."""
        return self.folder / "swap"

    def place_for_old(self) -> Path:
        stem = f"{self.home.root}.before-restore-{clock.now():%Y%m%dT%H%M%SZ}"
        places = (Path(f"{stem}-{number}" if number > 1 else stem) for number in itertools.count(1))
        return next(place for place in places if not os.path.lexists(place))

    def put_in_place(self, old_goes_to: Path | None) -> None:
        sync_all(self.new.root)
        if old_goes_to:
            write_atomically(self._swap_note, b"%d %b" % (self.new.root.stat().st_ino, os.fsencode(old_goes_to.name)))
            exchange(self.new.root, self.home.root, _BY_HAND)
        else:
            self.new.root.rename(self.home.root)  # fails unless the place is free or an empty folder
        sync(self.home.root.parent)

    def clear(self) -> None:
        """Remove a new home that never took its place. A replaced home is never removed, but moved aside."""
        if self._swap_note.exists():
            inode, _, name = os.fsdecode(self._swap_note.read_bytes()).partition(" ")
            if self.new.root.exists() and self.new.root.stat().st_ino != int(inode):
                self.new.root.rename(self.home.root.with_name(name))
                sync(self.home.root.parent)
            self._swap_note.unlink()
            sync(self.folder)
        if self.new.root.exists():
            shutil.rmtree(self.new.root)


@contextmanager
def staged(home: Home) -> Iterator[Stage]:
    if os.path.ismount(home.root):
        raise HiloError(
            f"{home.root} is a mount point, which cannot be swapped for another folder.",
            f"Restore into a folder within it, such as --home {home.root / 'hilo'}.",
        )
    stage = Stage(home)
    make_folder(stage.folder)
    if not {entry.name for entry in stage.folder.iterdir()} <= _STAGE_NAMES:
        raise HiloError(f"{stage.folder} is in the way of the restore.", "Rename it, then restore again.")
    with locks.hold(stage.folder / "lock", f"restoring {home.root}", wait=0):
        stage.clear()
        try:
            make_folder(stage.new.root)
            yield stage
        finally:
            stage.clear()
            shutil.rmtree(stage.folder)
