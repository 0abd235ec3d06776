"""Faults that show only by looking at the disk: no room, and folders that are out of reach."""

import os
from pathlib import Path

from hilo.home.layout import TREE_FOLDERS, Home

# Less than this does not hold one capture's journal for long.
_LEAST_FREE_BYTES = 1_000_000


def is_full(home: Home) -> bool:
    """Some file systems report no totals at all, and are not judged by them."""
    disk = os.statvfs(home.root)
    has_no_bytes = disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES
    return has_no_bytes or (disk.f_files > 0 and disk.f_favail == 0)


def dangling_trees(home: Home) -> list[Path]:
    """Links that lead nowhere. An agent or a share behind one would otherwise just vanish from every list."""
    places = [place for kind in TREE_FOLDERS for place in (home.root / kind, *home.root.glob(f"{kind}/[!.]*"))]
    return sorted(place for place in places if place.is_symlink() and not place.exists())


def lost_agent_files(home: Home) -> list[Path]:
    """Of agents that have been used. Without its settings, an agent is in no list and nothing runs for it."""
    files = (runtime.with_name("agent.yaml") for runtime in home.agents_folder.glob("[!.]*/runtime"))
    return sorted(file for file in files if not file.exists())
