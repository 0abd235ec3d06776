"""The folder that one of Claude Code's project folders stands for. Its name is a path with every sign made a dash."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path

from hilo.memory.projects.folder_names import dashed

_KEPT_OF_LONG_NAMES = 200
_RECORDS_READ = 50


def encoded(folder: str) -> str:
    """Claude Code's name for a project's folder, as a glob pattern, since it ends a long name with a hash."""
    name = dashed(folder)
    return name if len(name) <= _KEPT_OF_LONG_NAMES else f"{name[:_KEPT_OF_LONG_NAMES]}*"


def origin_of(hosts_folder: Path) -> str | None:
    """The transcripts there know it even after a move. Once the host has deleted them, only the disk does."""
    name = hosts_folder.name
    worked_in = (str(it) for cwd in _working_folders(hosts_folder) for it in (cwd, *cwd.parents))
    return next((it for it in chain(worked_in, _spelled_alike(name, "/")) if fnmatchcase(name, encoded(it))), None)


def _working_folders(hosts_folder: Path) -> Iterator[Path]:
    for transcript in hosts_folder.glob("*.jsonl"):
        with suppress(OSError), transcript.open("rb") as lines:
            for line in islice(lines, _RECORDS_READ):
                with suppress(ValueError, KeyError, TypeError):
                    yield Path(json.loads(line)["cwd"])


def _spelled_alike(name: str, parent: str) -> Iterator[str]:
    """The folders on disk whose encoded paths the name begins with."""
    with suppress(OSError):
        for entry in sorted(os.scandir(parent), key=lambda it: it.name):
            if f"{name}-".startswith(f"{dashed(entry.path)}-"[:_KEPT_OF_LONG_NAMES]) and entry.is_dir():
                yield entry.path
                if len(entry.path) < _KEPT_OF_LONG_NAMES:
                    yield from _spelled_alike(name, entry.path)
