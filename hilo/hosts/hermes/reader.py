"""Hermes Agent's `state.db`."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers.calls import Kept
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.host_database import HostDatabase, Row, changed_databases, database_mark
from hilo.capture.readers.records import BadLineError, unknown_shape
from hilo.capture.readers.rows import Place, follow_rows, passed_over
from hilo.capture.readers.times import moment
from hilo.hosts.hermes.sessions import Sessions
from hilo.hosts.hermes.tools import Traffic
from hilo.hosts.hermes.words import message_columns, spoken

_PAGE_ROWS = 200


class HermesReader:
    version = 2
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
        sessions, traffic = Sessions(db), Traffic(db)
        query = f"SELECT {message_columns(db)} FROM messages WHERE id > ? ORDER BY id LIMIT ?"
        while rows := db.rows(query, _last_id(place), _PAGE_ROWS):
            for row in rows:
                found: Sequence[Utterance | str]
                try:
                    found = self._in_row(row, sessions, traffic, sessions.name)
                except BadLineError as error:
                    found = [passed_over(f"{db.name}, message {row['id']},", error)]
                # A chunk may end at any message, so the place moves only with the row's last.
                yield from found[:-1]
                place["last"] = {"id": row["id"], "timestamp": row["timestamp"]}
                yield from found[-1:]
        known = place.setdefault("inactive", {})
        for session, count in _inactive_counts(db).items():
            if known.get(session) != count:
                yield from self._undone(session, sessions, traffic)
                known[session] = count

    def _undone(self, session: str, sessions: Sessions, traffic: Traffic) -> Iterator[Utterance]:
        """The messages that `/undo` took back. Compaction retires rows too, but marks them or leaves a copy."""
        rows, standing, undone = sessions.family_rows(session), set[tuple[str, str]](), list[Utterance]()
        if not any(map(_is_retired, rows)):
            return
        for row in rows:
            with suppress(BadLineError):
                # A message that was repeated may be stored under either of two names.
                for name in (sessions.first_name, sessions.repeated_name):
                    said = self._in_row(row, sessions, traffic, name)
                    if _is_retired(row):
                        undone += said
                    else:
                        standing.update((it.role, it.text) for it in said)
        yield from (replace(it, is_withdrawn=True) for it in undone if (it.role, it.text) not in standing)

    def _in_row(
        self, row: Row, sessions: Sessions, traffic: Traffic, name: Callable[[Row, str], str | None]
    ) -> list[Utterance]:
        session = sessions.get(row["session_id"])
        if session.is_subagent:
            return []
        traffic.note(row)
        kept = traffic.kept_of(row, session.family, session.folder) if row["role"] == "tool" else []
        text = spoken(row)
        if not (kept or text):
            return []
        if not (at := moment(row["timestamp"], self._zone)):
            raise unknown_shape()
        return [
            Utterance(
                id=it.name,
                conversation=session.conversation,
                role=it.role,
                text=it.text,
                at=at,
                folder=session.folder,
                user=session.user if it.role == "user" else None,
                line=row["id"],
                is_addition=bool(kept),
            )
            for it in kept or [Kept(row["role"], text, name(row, text))]
            if it.name
        ]


def _is_retired(row: Row) -> bool:
    return bool(row["active"] == 0 and row["compacted"] == 0)


def _inactive_counts(db: HostDatabase) -> dict[str, int]:
    """How many inactive rows each session has. Hermes's index answers this without reading a row."""
    active = db.columns("messages", ("session_id",), ("active",))
    query = f"SELECT session_id, count(*) AS count FROM (SELECT {active} FROM messages) WHERE active = 0 GROUP BY 1"
    return {str(row["session_id"]): row["count"] for row in db.rows(query)}


def _last_id(place: Place) -> object:
    return place["last"]["id"] if "last" in place else 0
