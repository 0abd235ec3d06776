"""OpenCode's database. Rows change in place and undo deletes them, so each session is a transcript of its own."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.host_database import HostDatabase, Row, changed_databases, database_mark
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import BadLineError, as_record, string, unknown_shape
from hilo.capture.readers.rewrites import MOST_REMEMBERED, Seen
from hilo.capture.readers.rows import Place, failure_of, follow_rows, may_pass, passed_over
from hilo.capture.readers.times import moment
from hilo.capture.storable import digest
from hilo.hosts.opencode import parts
from hilo.hosts.opencode.tables import VERSIONS, Message, Tables, message_in
from hilo.text.private import without_private

_UNTITLED = "New session - "


class OpenCodeReader:
    version = 1
    # A fork's rows get new ids, so ours are made from the time and the words. Undo in one must not touch the other.
    ids_are_unique = False

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        found = Discovery()
        # The rest of the folder is large: it holds a snapshot of every project.
        for database in sorted(root.glob("opencode*.db")) if root.is_dir() else [root]:
            part = find_files(database, changed_databases(only), lambda _: False)
            found.problems.extend(part.problems)
            for file in part.fingerprints:
                try:
                    sessions = _sessions_in(file, database_mark(file))
                except sqlite3.Error as error:
                    sessions = Discovery(problems=[failure_of(file, error)])
                except FileNotFoundError:
                    continue
                found.fingerprints.update(sessions.fingerprints)
                found.measures.update(sessions.measures)
                found.problems.extend(sessions.problems)
        return found

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        file, version, name = transcript.rsplit("#", 2)
        session = _Session(VERSIONS[version], name, self._zone)
        for chunk in follow_rows(file, position, session.walk):
            yield replace(chunk, titles={name: session.title} if session.title else {})


@lru_cache(8)
def _sessions_in(file: str, _mark: str) -> Discovery:
    """It is kept until the database changes: opening one can raise a file event, which would lead here again."""
    try:
        with closing(HostDatabase(file)) as db:
            present = db.tables()
            known = {version: tables for version, tables in VERSIONS.items() if tables.sessions in present}
            # With only its list of migrations, OpenCode is just making the database.
            if not known and len(present) > 2:
                raise sqlite3.OperationalError("no such table: session")
            sessions = {f"{file}#{name}#{row['id']}": row for name, it in known.items() for row in it.summaries(db)}
    except sqlite3.Error as error:
        if may_pass(error):
            raise
        return Discovery(problems=[failure_of(file, error)])
    found = Discovery()
    message_bytes = Path(file).stat().st_size // max(sum(row["messages"] for row in sessions.values()), 1)
    for transcript, row in sessions.items():
        found.fingerprints[transcript] = " ".join(map(str, row.values()))
        changed_at = moment(row["time_updated"], ZoneInfo("UTC"))
        found.measures[transcript] = (row["messages"] * message_bytes, changed_at.timestamp() if changed_at else 0)
    return found


class _Session:
    """One reading of a session.

    Its place holds `after`, the last row that can no longer change, and `said`, the latest messages with their rows.
    """

    def __init__(self, tables: Tables, name: str, zone: ZoneInfo) -> None:
        self._tables, self._name, self._zone = tables, name, zone
        self.title = ""

    def walk(self, db: HostDatabase, place: Place) -> Iterator[Utterance | str]:
        if not (session := self._tables.session(db, self._name)):
            return
        numbers = {row: number for number, row in enumerate(self._tables.message_ids(db, self._name), 1)}
        said = place.setdefault("said", [])
        known = {Seen(*seen).id for _, *seen in said}
        gone = [Seen(*seen) for _, *seen in takewhile(lambda it: it[0] not in numbers, reversed(said))]
        for row, found in self._unsettled(db, session, numbers, place):
            if isinstance(found, str):
                yield found
            elif (seen := Seen.of(found)).id not in known:
                # Rows that are merely missing may be those of a database that was restored from a backup.
                while gone and seen.at >= gone[-1].at:
                    said.pop()
                    yield gone.pop(0).withdrawn(self._name, found.folder)
                said[:] = [*said[1 - MOST_REMEMBERED :], [row, *seen]]
                # The title is a model's summary of the prompts, and may give a private part away.
                place["is_private"] = place.get("is_private") or without_private(found.text) != found.text
                yield found
        if not (place.get("is_private") or (session["title"] or "").startswith(_UNTITLED)):
            self.title = session["title"]

    def _unsettled(
        self, db: HostDatabase, session: Row, numbers: dict[str, int], place: Place
    ) -> Iterator[tuple[str, Utterance | str]]:
        """What the rows after the settled ones hold so far, each with its row. This moves the place on."""
        rows = list(numbers)
        last_read = next((numbers[row] - 1 for row, *_ in reversed(place["said"]) if row in numbers), 0)
        start = numbers.get(place["after"], last_read) if "after" in place else 0
        # Undo only marks the session, since redo may follow. The rows go with the next prompt.
        end = numbers.get(string(as_record(session["revert"]), "messageID") or "", len(rows) + 1) - 1
        position = Position(session_folder=session["directory"] or None, edited=place.get("edited", []))
        for fields in self._tables.rows(db, rows[start:end]):
            row = fields["id"]
            try:
                message = message_in(fields)
                yield from ((row, it) for it in self._utterances(message, position, numbers[row]))
            except BadLineError as error:
                yield row, passed_over(f"{db.name}, message {row},", error)
                continue
            # A prompt's parts are written after its row, so only a complete reply shows that all before it is whole.
            if message.kind == "assistant" and message.is_complete:
                place["after"], place["edited"] = row, position.edited

    def _utterances(self, message: Message, position: Position, number: int) -> Iterator[Utterance]:
        for it in parts.kept_of(message, position):
            if not (at := moment(message.created, self._zone)):
                raise unknown_shape()
            name = digest(it.role, clock.stamp(at), it.text)[:16]
            yield Utterance(name, self._name, it.role, it.text, at, position.session_folder, line=number)
