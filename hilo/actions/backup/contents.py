"""Which of a home's files a backup takes. Whatever else the owner put there is named in a remark."""

import os
import stat
from dataclasses import dataclass, field

from hilo.home.files import HALF_WRITTEN
from hilo.home.layout import CONFIG, DATABASE, DATABASE_COPY, FOLDERS, TREE_FOLDERS, Home

# These are secret, derived, or true only of this machine.
_NEVER_TAKEN = ("keys", "backups", "locks", "logs", "updates", "daemon.sock", "daemon.pid", "service")
HOME_NAMES = frozenset((*_NEVER_TAKEN, *FOLDERS, CONFIG, DATABASE, f"{DATABASE}-journal", DATABASE_COPY, HALF_WRITTEN))
_READ_THROUGH_LINKS = ("memory", "agent.yaml", "workspace.yaml", "user.yaml", "CLAUDE.md")


@dataclass(frozen=True)
class Contents:
    """Paths within the home. The settings file and the database are taken apart from these."""

    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def list_contents(home: Home) -> Contents:
    contents = Contents()
    present = sorted(entry.name for entry in home.root.iterdir())
    contents.remarks.extend(
        f"{name} is left out, being no part of a Hilo home. Copy it yourself if you need it."
        for name in present
        if name not in HOME_NAMES
    )
    waiting = [name for name in reversed(present) if name in FOLDERS]
    while waiting:
        path = waiting.pop()
        if not _is_hilos_scratch(path):
            waiting += (f"{path}/{name}" for name in sorted(_visit(home, path, contents), reverse=True))
    return contents


def _visit(home: Home, path: str, contents: Contents) -> list[str]:
    """Add one path to `contents`. For a folder to back up, returns the names inside."""
    place = home.root / path
    try:
        mode = place.lstat().st_mode
    except FileNotFoundError:
        return []  # deleted while we were listing
    if stat.S_ISLNK(mode):
        link = f"{path} is a link to {place.readlink()}"
        if not _hilo_reads_through(path):
            contents.remarks.append(f"{link} and is left out. Put the real file or folder there to have it backed up.")
            return []
        # If the link dangles, as when a disk is away, the backup fails rather than go without these notes.
        mode = place.stat().st_mode
        contents.remarks.append(f"{link}. What it leads to is backed up, and is restored as a copy.")
    if stat.S_ISDIR(mode):
        contents.folders.append(path)
        return os.listdir(place)  # noqa: PTH208 (names only)
    if stat.S_ISREG(mode) and path not in FOLDERS:
        contents.files.append(path)
    else:
        contents.remarks.append(f"{path} is left out, being neither a file of a tree nor a folder. Move it elsewhere.")
    return []


def _is_hilos_scratch(path: str) -> bool:
    parts = path.split("/")
    is_index = parts[0] in TREE_FOLDERS and parts[2:] == ["runtime"]
    return is_index or parts[-1] == HALF_WRITTEN or path == "agents/.adding"


def _hilo_reads_through(link: str) -> bool:
    """A tree, or its memory/ as a whole, may live elsewhere. Links among the notes are never followed."""
    kind, *below = link.split("/")
    return not below or (kind in TREE_FOLDERS and (len(below) == 1 or "/".join(below[1:]) in _READ_THROUGH_LINKS))
