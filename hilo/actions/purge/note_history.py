"""Purging every earlier version and path of the notes."""

from functools import lru_cache

from hilo.actions.purge.names import Names
from hilo.actions.purge.surroundings import Surroundings
from hilo.home.database import Database, transaction
from hilo.memory.history import ledger, versions
from hilo.memory.purged import Purged

Note = tuple[str, str]  # tree and path


def find(db: Database, seen: Surroundings) -> dict[Note, int]:
    """How many revisions of each note hold the text."""
    found = {}
    for tree, path in versions.notes(db):
        # A revision's old text is usually the new text of the one before.
        holds, is_named = lru_cache(2)(seen.count_in), seen.count_in(path)
        changes = versions.changes_to(db, tree, path)
        found[tree, path] = sum(holds(it.before or "") | holds(it.after or "") | is_named for it in changes)
    return {note: revisions for note, revisions in found.items() if revisions}


def scrub(db: Database, purged: Purged, names: Names, notes: list[Note]) -> None:
    for tree, path in notes:
        versions.rewrite(db, tree, path, lru_cache(2)(purged.scrub))
    # One transaction: a resumed purge would find the new name taken, and give the phrases another.
    with transaction(db):
        for tree, path in notes:
            if (renamed := names.of(path)) != path:
                ledger.rename(db, tree, path, renamed)
                db.execute("UPDATE forgotten_phrases SET path = ? WHERE path = ?", (renamed, path))
