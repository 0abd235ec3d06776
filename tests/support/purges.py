"""Looking for purged text where a byte search cannot see it."""

from hilo.home import database
from hilo.memory.history import versions
from tests.support.nights import files_holding


def traces_of(home, *words):
    """The files whose bytes hold any of the words, and the revisions that do once they are rebuilt."""
    with database.connect(home) as db:
        numbers = [number for (number,) in db.execute("SELECT id FROM revisions").fetchall()]
        rebuilt = {number: repr(versions.changes_of(db, number)).lower() for number in numbers}
    revisions = [f"revision {number}" for number, it in rebuilt.items() if any(word.lower() in it for word in words)]
    return [*files_holding(home.root, *words), *revisions]
