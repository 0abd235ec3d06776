"""How far capture has read each transcript of a source."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hilo.home.database import Database


class Cursor(NamedTuple):
    """A place in a transcript. `fingerprint` is empty unless the transcript was read to its end."""

    reader_version: int
    fingerprint: str
    position: str | None
    problem: str | None


def of_source(db: Database, source: int) -> dict[bytes, Cursor]:
    """The cursors by transcript. Names are bytes, because a file's name need not be UTF-8."""
    rows = db.execute(
        "SELECT transcript, reader_version, mark, position, problem FROM cursors WHERE source = ?", (source,)
    )
    return {transcript: Cursor(*rest) for transcript, *rest in rows}


def problems(db: Database, source: int) -> list[str]:
    rows = db.execute("SELECT problem FROM cursors WHERE source = ? AND problem IS NOT NULL", (source,))
    return [problem for (problem,) in rows]


def save(db: Database, source: int, moved: Mapping[bytes, Cursor]) -> None:
    rows = ((source, transcript, *cursor) for transcript, cursor in moved.items())
    db.executemany("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?)", rows)


def drop(db: Database, source: int, transcripts: Iterable[bytes]) -> None:
    db.executemany("DELETE FROM cursors WHERE source = ? AND transcript = ?", ((source, it) for it in transcripts))


def reset(db: Database, source: int) -> None:
    """Have the next capture read the source's transcripts from their start."""
    db.execute("DELETE FROM cursors WHERE source = ?", (source,))


def reset_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM cursors WHERE source IN (SELECT id FROM sources WHERE agent = ?)", (agent,))
