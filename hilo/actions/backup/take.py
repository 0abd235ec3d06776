"""Taking a backup: copy, pack, read back, and only then hand it over."""

import hashlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from hilo import clock
from hilo.actions.backup import archive, outcomes
from hilo.actions.backup.command import run_command
from hilo.actions.backup.manifest import BadArchiveError
from hilo.actions.backup.new_file import new_file
from hilo.actions.backup.snapshot import snapshot
from hilo.errors import HiloError, UsageError
from hilo.home import backup_copies, database, failures, locks
from hilo.home.database import Database
from hilo.home.files import make_folder
from hilo.home.layout import FOLDERS, Home
from hilo.home.settings import node_settings

_MOST_REMARKS = 20


@dataclass(frozen=True)
class Backup:
    # None if it went to a stream.
    archive: Path | None
    size: int
    files: int
    warnings: list[str]


def back_up(home: Home, out: Path | None = None, *, daily: bool = False) -> Backup:
    """Write an archive into `out`, else into backups/, and run the owner's command on it."""
    folder = (out.expanduser() if out else home.backups_folder).resolve()
    if out:
        _check_folder(home, folder)
    try:
        with _alone(home) as db:
            make_folder(folder)
            file = _free_name(folder, "hilo-daily" if daily else "hilo")
            # The archive is recorded before it exists, so that purge can never miss it.
            backup_copies.record(db, [file])
            with new_file(file, _partial_name(home)) as stream:
                taken = _write(home, db, stream)
            outcomes.note_archive(db, None)
    except (HiloError, OSError) as error:
        # A mistyped --out says nothing of the home's own backups. A full disk may refuse this record too.
        if not out:
            with suppress(HiloError), database.connect(home) as db:
                outcomes.note_archive(db, str(failure(error)))
        raise failure(error) from error
    return replace(taken, archive=file, warnings=taken.warnings + _hand_on(home, file))


def back_up_to_stream(home: Home, out: IO[bytes]) -> Backup:
    """Write the archive aside first, so that a slow reader holds no lock and gets no byte of a failed archive."""
    with tempfile.TemporaryFile(dir=home.root) as stream:
        with _alone(home) as db:
            taken = _write(home, db, stream)
        stream.seek(0)
        shutil.copyfileobj(stream, out)
        out.flush()
    return taken


def failure(error: HiloError | OSError) -> HiloError:
    if isinstance(error, HiloError):
        return error
    place = f" ({error.filename})" if error.filename else ""
    return HiloError(
        f"The backup failed: {error.strerror or error}{place}.",
        "Check the path, its permissions and the disk's free space, then run `hilo backup`.",
    )


def first_remarks(remarks: list[str]) -> list[str]:
    more = len(remarks) - _MOST_REMARKS
    return remarks[:_MOST_REMARKS] + ([f"{more:,} more are in the archive's manifest.json."] if more > 0 else [])


@contextmanager
def _alone(home: Home) -> Iterator[Database]:
    with locks.hold(home.lock_file("backup"), "taking a backup", wait=600), database.connect(home) as db:
        yield db


def _write(home: Home, db: Database, stream: IO[bytes]) -> Backup:
    with snapshot(home, db) as still:
        archive.pack(still, stream)
    size = stream.tell()
    stream.seek(0)
    try:
        archive.verify(stream)
    except BadArchiveError as error:
        raise HiloError(f"The backup did not read back as written. {error.cause}", "Check the disk.") from None
    return Backup(None, size, len(still.manifest.files), first_remarks(still.manifest.remarks))


def _hand_on(home: Home, file: Path) -> list[str]:
    fault = None
    try:
        if line := node_settings(home).backup_command:
            fault = run_command(home, line, file)
        with database.connect(home) as db:
            failures.settle(db, failures.BACKUP_COMMAND, fault)
    except HiloError as error:
        return [*filter(None, [fault]), str(error)]
    return [fault] if fault else []


def _check_folder(home: Home, folder: Path) -> None:
    if folder.name.endswith((".tar.gz", ".tgz")) or (folder.exists() and not folder.is_dir()):
        raise UsageError(f"{folder} is no folder.", "Give --out a folder, or use `hilo backup --stdout > FILE`.")
    taken = [*FOLDERS, *(place for tree in home.tree_ids() for place in (tree, f"{tree}/memory"))]
    if any(folder.is_relative_to((home.root / place).resolve()) for place in taken):
        raise UsageError(f"{folder} is itself backed up, so each archive would hold the last.", "Choose another.")


def _free_name(folder: Path, prefix: str) -> Path:
    stem = f"{prefix}-{clock.now():%Y%m%dT%H%M%SZ}"
    used = {file.name for file in folder.glob(f"{stem}*")}
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.tar.gz" for number in itertools.count(len(used) + 1))
    return folder / next(name for name in names if name not in used)


def _partial_name(home: Home) -> str:
    """The name of an unfinished archive. It differs by home, since several homes may write to one folder."""
    return f".hilo-{hashlib.sha256(os.fsencode(home.root)).hexdigest()[:8]}.partial"
