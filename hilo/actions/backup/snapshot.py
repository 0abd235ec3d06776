"""A snapshot of a home. The locks are held only for the copying, not while the copy is checked, packed or sent.

The copy lies in files that have no name, so a killed process leaves nothing behind.
"""

import hashlib
import io
import os
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import IO

from hilo import clock
from hilo.actions.agents.keys import stored_keys
from hilo.actions.backup import secrets
from hilo.actions.backup.contents import list_contents
from hilo.actions.backup.manifest import FORMAT, Manifest, Member
from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.database import Database
from hilo.home.layout import CONFIG, DATABASE, DATABASE_COPY, Home
from hilo.home.settings import node_settings
from hilo.memory import revisions
from hilo.memory.history import ledger
from hilo.memory.paths import is_markdown
from hilo.memory.tree import MAX_NOTE_BYTES

CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Snapshot:
    manifest: Manifest
    database: IO[bytes]
    # The bytes of all other files, end to end in the manifest's order.
    spool: IO[bytes]


@contextmanager
def snapshot(home: Home, db: Database) -> Iterator[Snapshot]:
    """Copy the home's files and database as of one moment. The caller holds the backup lock."""
    with tempfile.TemporaryFile(dir=home.root) as spool, _nameless_database(home) as (copy, copy_file):
        with locks.changing_agents(home), _all_trees_still(home, db, copy):
            contents = list_contents(home)
            config, remarks = secrets.config_without_urls(home)
            files = [_member(CONFIG, io.BytesIO(config), home.config_file.stat(), spool)]
            files += filter(None, (_spooled(home, path, spool) for path in contents.files))
        if damage := damage_of(copy):
            raise HiloError(f"{home.database_file} is damaged: {damage}.", "Restore an earlier backup.")
        remarks += secrets.credential_remarks(_texts(files, spool), node_settings(home).cleared_findings)
        manifest = Manifest(
            format=FORMAT,
            hilo=version("hilo"),
            created=clock.stamp(),
            folders=contents.folders,
            files=[*files, _member(DATABASE, copy_file, os.fstat(copy_file.fileno()), None)],
            remarks=[*remarks, *contents.remarks],
            keys=stored_keys(home),
        )
        spool.seek(0)
        copy_file.seek(0)
        yield Snapshot(manifest, copy_file, spool)


def damage_of(db: Database) -> str | None:
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    return None if verdict == "ok" else " ".join(verdict.split())


@contextmanager
def _all_trees_still(home: Home, db: Database, copy: Database) -> Iterator[None]:
    """Lock every tree and copy the database, so that the copy agrees with the notes for the whole block."""
    while True:
        held = home.tree_ids()
        with revisions.writing(home, db, held) as trees:
            for tree in trees.values():
                ledger.notice_hand_edits(db, tree)
            db.backup(copy)
            # A run may have begun a shared tree that we hold no lock on.
            if home.tree_ids() == held:
                yield
                return


@contextmanager
def _nameless_database(home: Home) -> Iterator[tuple[Database, IO[bytes]]]:
    file = home.root / DATABASE_COPY
    with ExitStack() as stack:
        try:
            file.touch(mode=0o600)
            stream = stack.enter_context(file.open("rb"))
            copy = stack.enter_context(closing(sqlite3.connect(file, isolation_level=None)))
            copy.execute("PRAGMA journal_mode = OFF")
            copy.execute("PRAGMA synchronous = OFF")
        finally:
            file.unlink(missing_ok=True)
        yield copy, stream


def _spooled(home: Home, path: str, spool: IO[bytes]) -> Member | None:
    try:
        source = (home.root / path).open("rb")
    except FileNotFoundError:
        return None  # deleted since it was listed
    with source:
        return _member(path, source, os.fstat(source.fileno()), spool)


def _member(path: str, source: IO[bytes], status: os.stat_result, spool: IO[bytes] | None) -> Member:
    digest, size = hashlib.sha256(), 0
    while chunk := source.read(CHUNK_BYTES):
        digest.update(chunk)
        size += len(chunk)
        if spool:
            spool.write(chunk)
    executable = bool(status.st_mode & stat.S_IXUSR)
    return Member(path=path, size=size, sha256=digest.hexdigest(), mtime_ns=status.st_mtime_ns, executable=executable)


def _texts(files: list[Member], spool: IO[bytes]) -> Iterator[tuple[str, str]]:
    """The path and text of each note and settings file."""
    spool.seek(0)
    for file in files:
        if (is_markdown(file.path) or file.path.endswith(".yaml")) and file.size <= MAX_NOTE_BYTES:
            yield file.path, spool.read(file.size).decode(errors="replace")
        else:
            spool.seek(file.size, os.SEEK_CUR)
