"""The daemon's daily backup, and the rotation of old ones."""

import re
from pathlib import Path

from hilo.actions.backup import outcomes
from hilo.errors import HiloError
from hilo.home import backup_copies, database
from hilo.home.database import upgrade_copies, upgrades
from hilo.home.layout import Home
from hilo.home.settings import node_settings

_DAILY_NAME = re.compile(r"hilo-daily-(\d{8}T\d{6}Z)(?:-(\d+))?\.tar\.gz")


def take_daily(home: Home) -> str:
    """Take the daily backup, and return one line for the log, also after a failure."""
    from hilo.actions.backup.take import back_up, failure

    try:
        with database.connect(home) as db:
            outcomes.note_daily_start(db)
            # Tidy up after upgrades: remove their old copies, and shrink the file if one was cut off first.
            upgrade_copies.remove_expired(home)
            upgrades.shrink(db)
        if not (kept := node_settings(home).backups_kept):
            with database.connect(home) as db:
                outcomes.note_archive(db, None)
            return "took none, since backups_kept is 0."
        taken = back_up(home, daily=True)
    except (HiloError, OSError) as error:
        return " ".join(str(failure(error)).splitlines())
    assert taken.archive
    words = [f"wrote {taken.archive} ({taken.size:,} bytes).", *taken.warnings, *_rotate(home, taken.archive, kept)]
    return " ".join(" ".join(words).splitlines())


def _rotate(home: Home, newest: Path, kept: int) -> list[str]:
    # The new archive stays even if the clock has been set back and it sorts as the oldest.
    others = sorted(
        (match[1], int(match[2] or 1), file)
        for file in newest.parent.iterdir()
        if file != newest and (match := _DAILY_NAME.fullmatch(file.name))
    )
    problems = []
    for *_, file in others[::-1][kept - 1 :]:
        try:
            file.unlink(missing_ok=True)
            with database.connect(home) as db:
                backup_copies.drop(db, file)
        except (HiloError, OSError) as error:
            problems.append(f"Could not rotate {file.name} out: {error}")
    return problems
