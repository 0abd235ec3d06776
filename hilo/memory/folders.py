"""The folders in which a tree's notes were last seen, so that an unmounted disk is not taken for deleted notes."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.files import make_folder

_FILE = "folders.json"


class NotesUnavailableError(HiloError):
    """The notes cannot be reached. They may still exist, so nothing may treat them as deleted."""

    def __init__(self, folder: Path, reason: str, next_step: str) -> None:
        super().__init__(f"The notes in {folder} are unavailable: {reason}.", next_step)


@dataclass(frozen=True)
class Folders:
    """A folder is written as the start of its notes' paths: `projects/`, or nothing for memory/ itself."""

    # The device and inode of memory/, which differ between a mounted disk and the bare mount point.
    identity: str | None = None
    with_notes: list[str] = field(default_factory=list)
    mounted: list[str] = field(default_factory=list)

    @classmethod
    def seen(cls, memory: Path, notes: Iterable[str]) -> "Folders":
        with_notes = sorted(holding(notes))
        return cls(identity_of(memory), with_notes, [it for it in with_notes if it and os.path.ismount(memory / it)])

    @classmethod
    def load(cls, runtime: Path) -> "Folders":
        try:
            return cls(**json.loads((runtime / _FILE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def store(self, runtime: Path) -> None:
        # A lost record only makes `check` more careful, so it is worth neither a sync nor a failure.
        with suppress(OSError):
            make_folder(runtime)
            (runtime / _FILE).touch(mode=0o600)
            (runtime / _FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")

    def check(self, memory: Path, found: Collection[str], known: Iterable[str], closed: Mapping[str, str]) -> None:
        """Raise if notes are out of reach. `known` are history's notes; `closed` are folders not entered, with why."""
        expected = {*self.with_notes, *holding(known)}
        if memory.is_symlink() and not os.path.exists(memory):  # noqa: PTH110 (also for a target that is barred)
            reason = f"it links to {memory.readlink()}, which is not there"
            raise NotesUnavailableError(memory, reason, "Mount that disk, or mend the link.")
        for folder in sorted(closed.keys() & {"", *expected}):
            next_step = "Put a real folder that you can read in its place, or remove it to let its notes go."
            raise NotesUnavailableError(memory / folder, closed[folder], next_step)
        if expected and not found and (not self.identity or identity_of(memory) != self.identity):
            raise NotesUnavailableError(
                memory,
                "an empty folder stands where they were" if memory.exists() else "the folder is missing",
                f"Mount its disk, or put it back. If you deleted them all on purpose, create {memory / 'MEMORY.md'}.",
            )
        for folder in self.mounted:
            place = memory / folder
            if place.is_dir() and not os.path.ismount(place) and not any(it.startswith(folder) for it in found):
                next_step = "Mount it, or remove the empty folder to let its notes go."
                raise NotesUnavailableError(place, "its disk is not mounted", next_step)


def identity_of(folder: Path) -> str | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return f"{status.st_dev}:{status.st_ino}"


def holding(notes: Iterable[str]) -> set[str]:
    """Every folder with one of these notes somewhere below it."""
    nearest = {path[: path.rfind("/") + 1] for path in notes}
    return {it[:end] for it in nearest for end in range(len(it) + 1) if not end or it[end - 1] == "/"}
