"""The steps of a purge. It is recorded first and marked finished last, and each step between can be repeated."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

from hilo.actions.purge import files, indexes, note_history, notes_folders, other_copies, rows
from hilo.actions.purge.conversations import wipe_database
from hilo.actions.purge.names import Names
from hilo.actions.purge.surroundings import Surroundings
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.database import Database, transaction, upgrade_copies
from hilo.home.layout import Home
from hilo.memory import revisions
from hilo.memory.changes import PURGE, Draft
from hilo.memory.history import ledger
from hilo.memory.purged import FEWEST_BYTES, MARK, Fingerprint, Purged, mark_finished
from hilo.memory.tree import Tree
from hilo.text.folded import fold

MAX_BYTES = 100_000
MAX_TEXTS = 100
_RUN_WAIT_SECONDS = 5


@dataclass(frozen=True)
class Purging:
    """What a purge found or did: places and counts, never the text."""

    files: list[str]  # within the home, with the first line that holds it
    records: dict[str, int]  # rows, by table
    reworded: list[str]  # lines that cite the text and say it in other words
    remains: list[str]  # what holds it and is the owner's to change
    backups: list[str] = field(default_factory=list)
    transcripts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    surroundings: dict[str, int] = field(default_factory=dict)  # places, by the words around them
    left_alone: dict[str, int] = field(default_factory=dict)  # likewise, where its letters belong to other words
    upgrade_copies: list[str] = field(default_factory=list)  # of the database; a purge deletes them


@dataclass(frozen=True)
class _Survey:
    report: Purging
    rows: dict[str, list[rows.Key]]
    notes: list[note_history.Note]


def purge(
    home: Home, texts: Sequence[str], *, dry_run: bool = False, approve: Callable[[Purging], None] = lambda found: None
) -> Purging:
    """Purge texts from the whole home. A text that the home does not hold yet is kept out of later captures."""
    wanted = _fingerprinted(texts)
    with database.connect(home) as db:
        found = _with_notes_folders(home, wanted, _survey(home, db, wanted).report)
        if dry_run:
            return _with_copies(home, db, wanted, found)
        approve(found)
        return _completed(home, db, wanted)


def finish(home: Home) -> Purging:
    """Complete a purge that was cut off. It needs no text."""
    with database.connect(home) as db:
        if not Purged.load(db, unfinished_only=True):
            raise HiloError("No purge is unfinished.", "Give `hilo purge` a text on standard input.")
        return _completed(home, db, Purged([]))


def apply(home: Home, db: Database, new: Purged) -> tuple[Purging, Purged]:
    """Carry out these purges and the unfinished ones. Returns what was done, and all that was purged."""
    with _at_rest(home, db) as trees:
        unfinished = Purged.load(db, unfinished_only=True)
        wanted = Purged([*unfinished.fingerprints, *new.fingerprints])
        for tree in trees.values():
            ledger.notice_hand_edits(db, tree)
        with transaction(db):
            new.store(db)
        survey, names = _survey(home, db, wanted), Names(db, wanted)
        found, touched = survey.report, {tree for tree, _ in survey.notes}
        note_history.scrub(db, wanted, names, survey.notes)
        rows.scrub(db, wanted, names, survey.rows)
        # A purge that was cut off may have rewritten history that shows no trace of the text any more.
        for tree_id in {*touched, *(trees if unfinished else ())}:
            ledger.retrace(db, tree_id)
        files.scrub(home, wanted, names)
        notes_folders.hide(home, db)
        for tree in trees.values():
            # History and files were scrubbed alike. They differ only where history had a mask for the text.
            ledger.notice_hand_edits(db, tree, PURGE)
            if tree.id in touched or any(place.startswith(f"{tree.id}/") for place in found.files):
                revisions.commit(db, trees, Draft(PURGE, "Purged a text, also from history.", [], owner=tree.id))
            indexes.renew(home, tree)
        wipe_database(home, db)
        mark_finished(db)
    return found, wanted


def _completed(home: Home, db: Database, new: Purged) -> Purging:
    try:
        done, wanted = apply(home, db, new)
    except (HiloError, OSError, sqlite3.OperationalError) as error:
        if not Purged.load(db, unfinished_only=True):
            raise
        cause = error.cause if isinstance(error, HiloError) else f"{getattr(error, 'strerror', error)}."
        raise HiloError(f"The purge is unfinished. {cause}", "Mend that, then run `hilo purge --finish`.") from error
    warnings = [*done.warnings, *indexes.embed_again(home, done.files)]
    return _with_copies(home, db, wanted, _with_notes_folders(home, wanted, replace(done, warnings=warnings)))


def _fingerprinted(texts: Sequence[str]) -> Purged:
    given = list(dict.fromkeys(it.strip() for it in texts if fold(it)))
    folded = set(map(fold, given))
    if not folded:
        raise UsageError("No text was given.", "Type it at the prompt, or use `hilo purge --yes < FILE`.")
    if len(folded) > MAX_TEXTS:
        raise UsageError(f"That is more than {MAX_TEXTS} texts.", "Purge fewer at a time.")
    if any(len(it) < FEWEST_BYTES or it in fold(MARK) or fold(MARK) in it for it in folded):
        raise UsageError(
            f"A text needs at least {FEWEST_BYTES} letters or digits, and cannot be or hold the mark {MARK}.",
            "Give it with a word or two of what stands around it.",
        )
    return Purged([Fingerprint.of_text(it) for it in given])


def _survey(home: Home, db: Database, wanted: Purged) -> _Survey:
    seen = Surroundings(wanted)
    changeable, remains, warnings = files.survey(home, wanted, seen)
    found, notes = rows.find(db, wanted, seen), note_history.find(db, seen)
    records = {table: len(keys) for table, keys in found.items()}
    report = Purging(
        files=changeable,
        records=records | ({"revision_files": sum(notes.values())} if notes else {}),
        reworded=rows.reworded(home, db, wanted, found),
        remains=remains + rows.remains(db, wanted),
        warnings=warnings,
        surroundings=dict(seen.taken.most_common()),
        left_alone=dict(seen.left.most_common()),
        upgrade_copies=list(map(str, upgrade_copies.all_files(home))),
    )
    return _Survey(report, found, list(notes))


def _with_notes_folders(home: Home, wanted: Purged, found: Purging) -> Purging:
    remains, warnings = notes_folders.survey(home, wanted)
    return replace(found, remains=found.remains + remains, warnings=found.warnings + warnings)


def _with_copies(home: Home, db: Database, wanted: Purged, found: Purging) -> Purging:
    return replace(found, backups=other_copies.backups(home), transcripts=other_copies.transcripts(home, db, wanted))


@contextmanager
def _at_rest(home: Home, db: Database) -> Iterator[dict[str, Tree]]:
    """Lock out whatever may have the text in memory and write it later. The locks go in everyone's usual order."""
    with ExitStack() as stack:
        stack.enter_context(locks.hold(home.lock_file("backup"), "taking a backup", wait=600))
        stack.enter_context(locks.changing_agents(home))
        for name in home.agent_names():
            stack.enter_context(locks.hold(home.run_lock(name), f"consolidating {name}", _RUN_WAIT_SECONDS))
        for name in home.agent_names():
            stack.enter_context(locks.hold(home.lock_file(f"capture-{name}"), f"capturing for {name}", wait=600))
        yield stack.enter_context(revisions.writing(home, db, home.tree_ids()))
