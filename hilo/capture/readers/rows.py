"""Following the rows of a host's database: what `lines.py` is for a file."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from hilo.capture.reader import Chunk, Utterance
from hilo.capture.readers.host_database import HostDatabase
from hilo.capture.readers.lines import CHUNK_CHARS, CHUNK_MESSAGES, MAX_WARNINGS
from hilo.capture.readers.records import BadLineError

# Where a walk has got to, as JSON. The walk moves it past a row before it yields what the row holds.
Place = dict[str, Any]
# A message, or a warning about something that may have been one.
Walk = Callable[[HostDatabase, Place], Iterator[Utterance | str]]


def follow_rows(file: str, position: str | None, walk: Walk) -> Iterator[Chunk]:
    place: Place = json.loads(position) if position else {}
    said: list[Utterance] = []
    warnings: list[str] = []
    chars = unread = 0
    failure, finished = None, True
    with closing(HostDatabase(file)) as db:
        try:
            for found in walk(db, place):
                if isinstance(found, str):
                    unread += 1
                    warnings += [found] if unread <= MAX_WARNINGS else []
                    place["problem"] = found
                    continue
                place.pop("problem", None)
                said.append(found)
                chars += len(found.text)
                if len(said) >= CHUNK_MESSAGES or chars >= CHUNK_CHARS:
                    db.close()
                    yield Chunk(said, json.dumps(place), warnings)
                    said, warnings, chars = [], [], 0
        except sqlite3.Error as error:
            failure = failure_of(file, error)
            warnings.append(failure)
            # Opening a database can raise a file event, so retrying a lasting fault would never end.
            finished = not may_pass(error)
    if unread > MAX_WARNINGS:
        warnings.append(f"{file} has {unread - MAX_WARNINGS:,} more records that were passed over. Upgrade Hilo.")
    yield Chunk(said, json.dumps(place), warnings, failure or place.get("problem"), finished)


def may_pass(error: sqlite3.Error) -> bool:
    return any(passing in str(error) for passing in ("locked", "unable to open"))


def passed_over(place: str, error: BadLineError) -> str:
    return f"{place} {error.cause}, so it was passed over. Upgrade Hilo if the host has changed its format."


def failure_of(file: str, error: sqlite3.Error) -> str:
    if "locked" in str(error):
        return f"{file} is locked by its host. The next capture tries again."
    if str(error).startswith("no such "):
        return (
            f"{file} has a schema that this Hilo does not know ({error}). Upgrade Hilo, which then reads it"
            f"{'' if sqlite3.sqlite_version_info >= (3, 37) else ', and use a Python with SQLite 3.37 or later'}."
        )
    return f"Cannot read {file}: {error}. Check its permissions, and that the host can still open it."
