"""Carrying a home's purges and removed conversations into the restored home that is about to replace it."""

import sqlite3
from contextlib import closing

from hilo.actions.purge.conversations import erase, wipe_database
from hilo.actions.purge.steps import apply
from hilo.capture import removed
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.purged import Purged
from hilo.text.display import count


def remove_again(old: Home, new: Home) -> list[str]:
    """Repeat in `new` the removals of conversations that only `old` knows. Returns messages for the owner."""
    try:
        with closing(database.read_only(old.database_file)) as db:
            is_known = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'removed_conversations'").fetchone()
            earlier = {name: removed.of_agent(db, name) for name in new.agent_names() if is_known}
    except sqlite3.Error:
        return ["Any conversation that was removed since the backup is back too. Remove it again."]
    repeated = 0
    with database.connect(new) as db:
        for name, its_own in earlier.items():
            known = removed.of_agent(db, name)
            if since := [it for it in its_own.values() if it != known.get(it.conversation)]:
                erase(db, new, name, since)
                repeated += len(since)
        if repeated:
            wipe_database(new, db)
    return [f"Removed {count(repeated, 'conversation')} again, as was done since the backup."] if repeated else []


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
