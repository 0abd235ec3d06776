"""Giving a project to the messages and handovers that were stored before Hilo knew projects.

It takes git and a write for every message, so no migration does it: a hook may be what runs those.
"""

from functools import cache

from hilo.capture import places, projects, repositories
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.memory.projects import folders, registry
from hilo.memory.projects.sighting import Sighting

# One write holds the database for a few milliseconds, so hooks get their turn in between.
_MESSAGES_PER_WRITE = 1_000


def catch_up(home: Home, db: Database) -> None:
    """Label what still waits: the handovers, then the messages, newest first. Cut off, it goes on next time."""
    if not (waiting := db.execute("SELECT through FROM unlabelled").fetchone()):
        return
    # Every capture comes here, and nearly always returns above.
    from hilo.capture import messages
    from hilo.consolidate import handovers
    from hilo.home import computers

    # Nothing says which computer an older message came from, and a client's folder must not be looked for here.
    has_clients = any(it.named("client") for it in computers.list_computers(home))

    @cache
    def project_of(folder: str) -> int | None:
        place = places.as_written(folder) if has_clients else places.locate(folder)
        sighting = projects.sighting_of(home, place, Sighting.told(folder) if has_clients else None)
        its_id = projects.recorded(db, sighting) if sighting else None
        if its_id and folders.repository_of_worktree(folder) != folder:
            # Sections of older notes are headed by this folder, though it was only a worktree.
            registry.record(db, Sighting(folder, elsewhere=has_clients), repositories.has_left, into=its_id)
        return its_id

    by_folder = {folder: project_of(folder) for folder in handovers.unlabelled_folders(db)}
    with transaction(db):
        handovers.label(db, by_folder)
    for through in range(waiting[0], 0, -_MESSAGES_PER_WRITE):
        found = messages.unlabelled(db, rest := through - _MESSAGES_PER_WRITE, through)
        labels = [(project, seq) for seq, folder in found if (project := project_of(folder))]
        with transaction(db):
            messages.label(db, labels)
            db.execute("UPDATE unlabelled SET through = min(through, ?)", (rest,))
    with transaction(db):
        db.execute("DELETE FROM unlabelled")
