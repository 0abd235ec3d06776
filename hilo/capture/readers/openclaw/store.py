"""Going through one OpenClaw agent's SQLite store: its archives, then its live transcripts."""

import io
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Utterance
from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.lines import MAX_LINE_BYTES, Position, read_whole, unpack
from hilo.capture.readers.openclaw.events import parse_event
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
from hilo.capture.readers.rows import Place, passed_over
from hilo.capture.readers.zstd import Unpacked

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
            notes = {"key": self._keys.get(session, session)}
            state = {"generation": generation, "seq": -1, "folder": None, "notes": notes}
            self._place["sessions"][session] = state
        position = Position(session_folder=state["folder"], notes=state["notes"])
        query = f"SELECT {payload} FROM transcript_events WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT ?"
        while state["seq"] < last and (rows := self._db.rows(query, session, state["seq"], _PAGE_ROWS)):
            for row in rows:
                found: Utterance | str | None = None
                position.newlines = row["seq"] - 1
                try:
                    found = parse_event(_event(row), position, self._zone)
                except (BadLineError, UnknownRecordError, BlankLineError) as error:
                    cause = error if isinstance(error, BadLineError) else unknown_shape()
                    found = passed_over(f"{self._db.name}, session {session}, event {row['seq']},", cause)
                state.update(seq=row["seq"], folder=position.session_folder)
                if found:
                    yield found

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
        def parse(record: Record, line: Position) -> Utterance | None:
            line.last_message_line = line.newlines + 1  # a cold archive ends in an index as long as itself
            if table in _COLD_ARCHIVES:
                if record.get("kind") != "event":
                    return None
                record = decode((string(inner(record, "row"), "event_json") or "null").encode("utf-8", "replace"))
            return parse_event(record, position, self._zone)

        for row in self._db.rows(f"SELECT archive_blob FROM {table} WHERE archive_name = ?", name):
            blob = row["archive_blob"]
            if blob is None:
                blob = (Path(self._db.name).parent.parent / "sessions" / "cold" / Path(name).name).read_bytes()
            if not isinstance(blob, bytes):
                raise sqlite3.OperationalError("no such kind of archive")
            read = unpack if blob.startswith(_ZSTD_MAGIC) else read_whole
            for chunk in read(f"{self._db.name}, archive {name}", io.BytesIO(blob), parse):
                yield from chunk.utterances
                yield from chunk.warnings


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
