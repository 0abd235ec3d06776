"""Faults of the disk, which the database cannot record: no room, and folders that are out of reach."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hilo.home.database import DiskError
from hilo.home.layout import Home
from hilo.memory.scopes import FOLDERS

# Less than this does not hold one capture's journal for long.
_LEAST_FREE_BYTES = 1_000_000
_NO_ROOM_TO_SAY = "The disk is full. Make room."


@contextmanager
def capture_fault_kept(home: Home, agent: str, clears: bool) -> Iterator[None]:
    """The fault is kept in a file, which a full disk still lets us make so long as it stays empty."""
    file = _fault_file(home, agent)
    try:
        yield
    except (DiskError, OSError) as error:
        with suppress(OSError):
            file.touch(mode=0o600)
            file.write_bytes(str(error).encode(errors="replace"))
        raise
    if clears:
        clear_capture_fault(home, agent)


def capture_fault(home: Home, agent: str) -> str | None:
    try:
        return _fault_file(home, agent).read_text(encoding="utf-8", errors="replace") or _NO_ROOM_TO_SAY
    except FileNotFoundError:
        return None


def clear_capture_fault(home: Home, agent: str) -> None:
    if (file := _fault_file(home, agent)).exists():
        file.unlink(missing_ok=True)


def is_full(home: Home) -> bool:
    """Some file systems report no totals at all, and are not judged by them."""
    disk = os.statvfs(home.root)
    has_no_bytes = disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES
    return has_no_bytes or (disk.f_files > 0 and disk.f_favail == 0)


def dangling_trees(home: Home) -> list[Path]:
    """Links that lead nowhere. An agent or a share behind one would otherwise just vanish from every list."""
    places = [place for kind in FOLDERS.values() for place in (home.root / kind, *home.root.glob(f"{kind}/[!.]*"))]
    return sorted(place for place in places if place.is_symlink() and not place.exists())


def lost_agent_files(home: Home) -> list[Path]:
    """Of agents that have been used. Without its settings, an agent is in no list and nothing runs for it."""
    files = (runtime.with_name("agent.yaml") for runtime in home.agents_folder.glob("[!.]*/runtime"))
    return sorted(file for file in files if not file.exists())


def _fault_file(home: Home, agent: str) -> Path:
    return home.lock_file(f"capture-{agent}").with_suffix(".fault")
