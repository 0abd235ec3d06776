"""Putting a folder in a home's place with one rename, so that the home is always wholly old or wholly new."""

import ctypes
import errno
import itertools
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hilo import clock
from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.files import make_folder, sync, write_atomically
from hilo.home.layout import Home

_AT_FDCWD = -100
# RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS.
_EXCHANGE = 2
_STAGE_NAMES = {"home", "swap", "lock", ".hilo-write.tmp"}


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
        for folder, _, names in os.walk(self.new.root):
            for path in (Path(folder, name) for name in (*names, "")):
                if path.is_dir() or (path.is_file() and not path.is_symlink()):
                    sync(path)
        if old_goes_to:
            write_atomically(self._swap_note, b"%d %b" % (self.new.root.stat().st_ino, os.fsencode(old_goes_to.name)))
            _exchange(self.new.root, self.home.root)
        else:
            self.new.root.rename(self.home.root)  # fails unless the place is free or an empty folder
        sync(self.home.root.parent)

    def clear(self) -> None:
        """Remove a new home that never took its place. An old one is never removed: it goes aside."""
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


def _exchange(new: Path, old: Path) -> None:
    system, first, second = ctypes.CDLL(None, use_errno=True), os.fsencode(new), os.fsencode(old)
    if sys.platform == "darwin":
        code = system.renamex_np(first, second, _EXCHANGE) and ctypes.get_errno()
    elif hasattr(system, "renameat2"):
        code = system.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE) and ctypes.get_errno()
    else:
        code = errno.ENOSYS
    if code:
        raise HiloError(
            f"This system cannot swap {old} for another folder in one step: {os.strerror(code)}.",
            "Nothing was changed. Move it aside yourself, restore again, and move its keys/ and backups/ over.",
        )
