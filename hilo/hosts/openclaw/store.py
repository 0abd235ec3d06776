"""Going through one OpenClaw agent's SQLite store: its archives, then its live transcripts."""

import io
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Rewind, Utterance
from hilo.capture.readers.calls import OpenCalls
from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.lines import MAX_LINE_BYTES, Found, Position, read_whole, unpack
from hilo.capture.readers.records import (
    BadLineError,
    BlankLineError,
    Record,
    UnknownRecordError,
    decode,
    inner,
    string,
    unknown_shape,
)
from hilo.capture.readers.rewinds import withdrawn_among
from hilo.capture.readers.rows import Place, passed_over
from hilo.capture.readers.zstd import Unpacked
from hilo.hosts.openclaw.events import parse_event
from hilo.hosts.openclaw.tools import calls_in

_PAGE_ROWS = 64
_ARCHIVES = "session_transcript_archives"
_COLD_ARCHIVES = ("session_transcript_cold_archives", "session_transcript_cold_archive_chunks")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def session_keys(db: HostDatabase) -> dict[str, str]:
    tables = [_ARCHIVES] if _ARCHIVES in db.tables() else []
    queries = (f"SELECT session_id, session_key FROM {table}" for table in (*tables, "session_windows"))
    return {row["session_id"]: row["session_key"] for query in queries for row in db.rows(query)}


class Store:
    def __init__(self, db: HostDatabase, place: Place, zone: ZoneInfo) -> None:
        self._db, self._place, self._zone = db, place, zone
        self._keys: dict[str, str] = {}

    def walk(self) -> Iterator[Utterance | str]:
        tables = self._db.tables()
        # Older releases have this file for other things, and keep transcripts beside it.
        if not (self._place or any("transcript" in table or table == "session_windows" for table in tables)):
            return
        live = self._db.rows("SELECT session_id, max(seq) AS last FROM transcript_events GROUP BY session_id")
        self._keys = session_keys(self._db)
        yield from self._archives([table for table in (_ARCHIVES, *_COLD_ARCHIVES) if table in tables])
        generations = {}
        if "transcript_rewrite_watermarks" in tables:
            rows = self._db.rows("SELECT session_id, generation FROM transcript_rewrite_watermarks")
            generations = {row["session_id"]: row["generation"] for row in rows}
        payload = self._db.columns("transcript_events", ("seq", "event_json"), ("event_zstd",))
        before = self._place.get("sessions", {})
        self._place["sessions"] = {it["session_id"]: before.get(it["session_id"]) for it in live}
        for row in live:
            yield from self._session(row["session_id"], generations.get(row["session_id"]), row["last"], payload)

    def _session(self, session: str, generation: str | None, last: int, payload: str) -> Iterator[Utterance | str]:
        state = self._place["sessions"][session]
        if not state or state["generation"] != generation or state["seq"] > last:
            state = self._place["sessions"][session] = self._start(session, generation)
        rewound = []
        for found in self._events(session, state, last, payload):
            if isinstance(found, Rewind):
                rewound.append(found)
            else:
                yield found
        if rewound:
            again = self._events(session, self._start(session, generation), last, payload)
            yield from withdrawn_among((it for it in again if isinstance(it, Utterance)), rewound)

    def _start(self, session: str, generation: str | None) -> Place:
        return {"generation": generation, "seq": -1, "position": {"notes": {"key": self._keys.get(session, session)}}}

    def _events(self, session: str, state: Place, last: int, payload: str) -> Iterator[Utterance | Rewind | str]:
        query = f"SELECT {payload} FROM transcript_events WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT ?"

        def event_at(seq: int) -> Record:
            return next(map(_event, self._db.rows(query, session, seq - 1, 1)), {})

        position, open_calls = Position(**state["position"]), OpenCalls(event_at, calls_in)
        state["position"] = vars(position)
        while state["seq"] < last and (rows := self._db.rows(query, session, state["seq"], _PAGE_ROWS)):
            for row in rows:
                found: Sequence[Utterance | Rewind | str]
                position.offset, position.newlines = row["seq"], row["seq"] - 1
                try:
                    found = parse_event(_event(row), position, self._zone, open_calls)
                except (BadLineError, UnknownRecordError, BlankLineError) as error:
                    cause = error if isinstance(error, BadLineError) else unknown_shape()
                    found = [passed_over(f"{self._db.name}, session {session}, event {row['seq']},", cause)]
                state["seq"] = row["seq"]
                yield from found

    def _archives(self, tables: list[str]) -> Iterator[Utterance | str]:
        """Read the sessions that were reset, deleted or long unused, as that can happen between two captures."""
        listed = [
            (table, str(row["session_id"]), row["archive_name"])
            for table in tables
            for row in self._db.rows(f"SELECT session_id, archive_name FROM {table}")
        ]
        done = set(self._place.get("archives", ())) & {name for *_, name in listed}
        self._place["archives"] = sorted(done)
        positions: dict[str, Position] = {}
        for table, session, name in listed:
            if name not in done:
                position = positions.setdefault(session, Position(notes={"key": self._keys.get(session, session)}))
                try:
                    yield from self._archive(table, name, position)
                except OSError as error:
                    yield f"Cannot read {error.filename}, an archive of {self._db.name}: {error.strerror}. Restore it."
                else:
                    self._place["archives"].append(name)

    def _archive(self, table: str, name: str, position: Position) -> Iterator[Utterance | str]:
        open_calls = OpenCalls(lambda _: {}, calls_in)
        position.prompts = {}

        def parse(record: Record, line: Position) -> Found:
            position.newlines = line.newlines
            line.last_message_line = line.newlines + 1  # a cold archive ends in an index as long as itself
            if table in _COLD_ARCHIVES:
                if record.get("kind") != "event":
                    return []
                record = decode((string(inner(record, "row"), "event_json") or "null").encode("utf-8", "replace"))
            return parse_event(record, position, self._zone, open_calls)

        for row in self._db.rows(f"SELECT archive_blob FROM {table} WHERE archive_name = ?", name):
            blob = row["archive_blob"]
            if blob is None:
                blob = (Path(self._db.name).parent.parent / "sessions" / "cold" / Path(name).name).read_bytes()
            if not isinstance(blob, bytes):
                raise sqlite3.OperationalError("no such kind of archive")
            read = unpack if blob.startswith(_ZSTD_MAGIC) else read_whole
            said, rewound = list[Utterance](), list[Rewind]()
            for chunk in read(f"{self._db.name}, archive {name}", io.BytesIO(blob), parse):
                said += chunk.utterances
                rewound += chunk.rewinds
                yield from chunk.utterances
                yield from chunk.warnings
            yield from withdrawn_among(said, rewound)


def _event(row: Row) -> Record:
    if isinstance(row["event_json"], str):
        return decode(row["event_json"].encode())
    if not isinstance(row["event_zstd"], bytes):
        raise unknown_shape()
    unpacked = Unpacked(io.BytesIO(row["event_zstd"]))
    line = io.BufferedReader(unpacked).read(MAX_LINE_BYTES)
    if unpacked.fault:
        raise unknown_shape()
    return decode(line)
