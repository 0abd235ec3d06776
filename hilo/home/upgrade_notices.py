"""What the owner is told once, by the first command that finds the home upgraded."""

import sqlite3
from contextlib import closing

from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home

_NOTICES = {
    "steps": "Hilo now also stores the agent's steps: each command with its outcome and error lines, and the paths it "
    "edited. Credentials are masked, and the contents of files are left out. Transcripts that hosts still have are "
    "read once more for this, at no cost in model tokens. To store no steps, run "
    "`hilo agent set NAME capture_steps=false`."
}


def take(home: Home) -> list[str]:
    """The notices that are due, which are then due no more. A database that is busy or not upgraded keeps them."""
    try:
        with closing(database.read_only(home.database_file)) as db:
            db.execute("PRAGMA busy_timeout = 0")
            if not db.execute("SELECT 1 FROM upgrade_notices").fetchone():
                return []
        with database.connect(home, wait=1) as db, database.transaction(db):
            return [_NOTICES[name] for (name,) in db.execute("DELETE FROM upgrade_notices RETURNING name").fetchall()]
    except (sqlite3.Error, HiloError, OSError):
        return []
