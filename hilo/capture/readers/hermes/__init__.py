"""Hermes Agent's `state.db`."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.hermes.sessions import Sessions
from hilo.capture.readers.hermes.words import message_columns, spoken
from hilo.capture.readers.host_database import HostDatabase, Row, changed_databases, database_mark
from hilo.capture.readers.records import BadLineError, unknown_shape
from hilo.capture.readers.rows import Place, follow_rows, passed_over
from hilo.capture.readers.times import moment

_PAGE_ROWS = 200


class HermesReader:
    version = 1
    # Row numbers change whenever Hermes rewrites a session, so `Sessions.name` makes ids that do not.
    ids_are_unique = True

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        # The rest of a Hermes home is large, and its backups hold files of the same name.
        profiles = root if root.name == "profiles" else root / "profiles"
        databases = [root / "state.db", *profiles.glob("*/state.db")] if os.path.isdir(root) else [root]  # noqa: PTH112
        found = Discovery()
        for database in databases:
            part = find_files(database, changed_databases(only), lambda _: False)
            found.fingerprints.update({path: database_mark(path) for path in part.fingerprints})
            if database == root or os.path.lexists(database):
                found.problems.extend(part.problems)
        return found

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        return follow_rows(transcript, position, self._walk)

    def _walk(self, db: HostDatabase, place: Place) -> Iterator[Utterance | str]:
        if not db.tables():
            return  # Hermes is just making it
        # If the last row read is no longer there, the database may be another one.
        if place.get("last") not in db.rows("SELECT id, timestamp FROM messages WHERE id = ?", _last_id(place)):
            place.clear()
        sessions = Sessions(db)
        query = f"SELECT {message_columns(db)} FROM messages WHERE id > ? AND role <> 'tool' ORDER BY id LIMIT ?"
        while rows := db.rows(query, _last_id(place), _PAGE_ROWS):
            for row in rows:
                found: Utterance | str | None
                try:
                    found = self._utterance(row, sessions)
                except BadLineError as error:
                    found = passed_over(f"{db.name}, message {row['id']},", error)
                place["last"] = {"id": row["id"], "timestamp": row["timestamp"]}
                if found:
                    yield found

    def _utterance(self, row: Row, sessions: Sessions) -> Utterance | None:
        session = sessions.get(row["session_id"])
        if session.is_subagent or not (text := spoken(row)):
            return None
        if not (at := moment(row["timestamp"], self._zone)):
            raise unknown_shape()
        if not (name := sessions.name(row, text)):
            return None
        return Utterance(
            id=name,
            conversation=session.conversation,
            role=row["role"],
            text=text,
            at=at,
            folder=session.folder,
            user=session.user if row["role"] == "user" else None,
            line=row["id"],
        )


def _last_id(place: Place) -> object:
    return place["last"]["id"] if "last" in place else 0
