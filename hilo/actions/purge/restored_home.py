"""Carrying a home's purges into the restored home that is about to replace it."""

import sqlite3
from contextlib import closing

from hilo.actions.purge.steps import apply
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.purged import Purged
from hilo.text.display import count


def reapply(old: Home, new: Home) -> list[str]:
    """Repeat in `new` the purges that only `old` knows. Returns messages for the owner."""
    try:
        with closing(database.read_only(old.database_file)) as db:
            earlier = Purged.load(db)
    except sqlite3.Error:
        return ["The replaced home's database cannot be read, so text purged since the backup is back. Purge it again."]
    with database.connect(new) as db:
        known = Purged.load(db).fingerprints
        if not (since := Purged([it for it in earlier.fingerprints if it not in known])):
            return []
        since.store(db)
        try:
            done, _ = apply(new, db, Purged([]))
        except HiloError as error:
            return [f"Text purged since the backup is back. {error} Then run `hilo purge --finish`."]
    repeated = f"Repeated {count(len(since.fingerprints), 'purge')} made since the backup."
    return [repeated, *(f"Purged text is back: {place}" for place in done.remains)]
