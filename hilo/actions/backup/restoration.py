"""Restoring: unpack beside the home and verify everything there, ask, then swap."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from hilo.actions.backup import archive, old_home, outcomes, revocations
from hilo.actions.backup.manifest import BadArchiveError, Manifest, is_plain, shown
from hilo.actions.backup.next_steps import next_steps
from hilo.actions.backup.snapshot import damage_of
from hilo.actions.backup.swap import staged
from hilo.actions.backup.take import first_remarks
from hilo.actions.projects import exclude
from hilo.actions.purge.restored_home import reapply, remove_again
from hilo.errors import HiloError
from hilo.home import backup_copies, database
from hilo.home.layout import DATABASE, TREE_FOLDERS, Home
from hilo.memory.history import catalog


@dataclass(frozen=True)
class Restored:
    created: str
    agents: list[str]
    files: int
    warnings: list[str]
    # None after a mere check.
    home: Path | None = None
    old_home: Path | None = None
    next_steps: list[str] = field(default_factory=list)


def check(source: IO[bytes]) -> Restored:
    """Verify all that a restore would, unpacking only the database."""
    with tempfile.TemporaryDirectory(prefix="hilo-check-") as folder:
        scratch = Home(Path(folder))
        with archive.opened(source) as opened:
            _check_room(scratch, sum(file.size for file in opened.manifest.files if file.path == DATABASE))
            opened.read_files(lambda path: scratch.database_file if path == DATABASE else None)
        _check_database(scratch)
    return _summary(opened.manifest)


def restore(source: IO[bytes], home: Home, agree: Callable[[Restored], None], origin: Path | None = None) -> Restored:
    """Restore an archive, whose path is `origin`. `agree` is asked before a home is replaced, and raises to refuse."""
    old_home.is_occupied(home)
    with staged(home) as stage, ExitStack() as stack:
        manifest = _unpack(source, stage.new)
        _check_database(stage.new)
        copies, aside = [origin.resolve()] if origin and origin.is_file() else [], None
        summary = _summary(manifest)
        if old_home.is_occupied(home):
            agree(summary)
            stack.enter_context(old_home.at_rest(home))
            summary = replace(summary, warnings=[*summary.warnings, *_carry_decisions_over(home, stage.new)])
            old_home.carry_over(home, stage.new)
            aside = stage.place_for_old()
            copies += [aside, *old_home.known_copies(home)]
        else:
            summary = replace(summary, warnings=[*summary.warnings, *revocations.unchecked_tokens(stage.new)])
        with database.connect(stage.new) as db:
            outcomes.forget(db)
            backup_copies.record(db, copies)
        stage.put_in_place(aside)
    return replace(summary, home=home.root, old_home=aside, next_steps=next_steps(home, manifest))


def _carry_decisions_over(old: Home, new: Home) -> list[str]:
    """Repeat the purges, removals, revocations and exclusions since the backup. Returns what to tell the owner."""
    is_older = False
    with suppress(HiloError):  # both steps below warn if they cannot read the database
        is_older = bool((loss := database.loss_of(old)) and loss.is_older)
    warnings = [
        *reapply(old, new),
        *remove_again(old, new),
        *revocations.carry_over(old, new, with_tokens=not is_older),
    ]
    exclude.carry_over(old, new)
    if is_older:
        warnings.append("The replaced home's database was an older copy, so text purged since may be back.")
    return warnings


def _unpack(source: IO[bytes], new: Home) -> Manifest:
    with archive.opened(source) as opened:
        _check_room(new, sum(file.size for file in opened.manifest.files))
        try:
            for folder in opened.manifest.folders:
                (new.root / folder).mkdir(mode=0o700)
            opened.read_files(lambda path: new.root / path)
        except FileExistsError as error:
            raise HiloError(
                f"This disk takes {Path(error.filename).relative_to(new.root)} and another name for one.",
                "Nothing was changed; restore onto a disk that tells letter cases apart.",
            ) from None
    return opened.manifest


def _check_room(place: Home, needed: int) -> None:
    if needed > (free := shutil.disk_usage(place.root).free):
        raise HiloError(
            f"The archive unpacks to {needed:,} bytes, and {place.root.parent} has room for {free:,}.",
            "Nothing was changed; make room, or use another disk.",
        )


def _check_database(new: Home) -> None:
    try:
        with closing(sqlite3.connect(new.database_file)) as db:
            if damage := damage_of(db):
                raise BadArchiveError(f"its database is damaged ({damage})")
            trees = catalog.trees(db)
    except sqlite3.DatabaseError as error:
        raise BadArchiveError(f"its database is damaged ({error})") from None
    # Recovery and undo write into these folders.
    for tree in trees:
        if not is_plain(tree) or tree.rpartition("/")[0] not in TREE_FOLDERS:
            raise BadArchiveError(f"its database names the unsafe folder {shown(tree)}")
    # Opening upgrades an older database and refuses a newer one. The archive is the copy to go back to.
    with database.connect(new, copy_before_upgrade=False):
        pass


def _summary(manifest: Manifest) -> Restored:
    paths = (file.path.split("/") for file in manifest.files)
    agents = [parts[1] for parts in paths if parts[0] == "agents" and parts[2:] == ["agent.yaml"]]
    return Restored(manifest.created, agents, len(manifest.files), first_remarks(manifest.remarks))
