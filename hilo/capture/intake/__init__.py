"""One pass over an agent's sources, which stores their new messages and moves their cursors."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from hilo import clock
from hilo.capture import cursors, messages, sources
from hilo.capture.cursors import Cursor
from hilo.capture.intake import read_ahead
from hilo.capture.intake.rounds import Due, measure, newest_first
from hilo.capture.log import ChangedWordsError, Log
from hilo.capture.messages import Entry
from hilo.capture.reader import Chunk, Reader, Utterance
from hilo.capture.readers import reader_for
from hilo.capture.readers.injected import is_observers
from hilo.capture.readers.rewinds import withdrawn_among
from hilo.capture.second_reading import SecondReading
from hilo.capture.selection import Selection
from hilo.capture.sources import Source
from hilo.capture.storable import MAX_MESSAGE_CHARS, storable
from hilo.home.database import Database, transaction
from hilo.memory.agent import Agent

# A commit waits for the disk, so many small files share one. These limits bound its memory and its time in the lock.
COMMIT_ROWS = 5_000
_COMMIT_CHARS = 4_000_000


@dataclass
class Tally:
    messages: int = 0
    files: int = 0
    warnings: list[str] = field(default_factory=list)
    steps: int = 0  # among the messages
    bytes_read: int = 0
    bytes_due: int = 0
    reads_ahead: bool = False


def chunks(reader: Reader, transcript: str, position: str | None) -> Iterator[Chunk]:
    """The reader's chunks. A read error becomes a last chunk that names the problem and keeps the position."""
    try:
        for chunk in reader.read(transcript, position):
            is_whole = position is None and chunk.finished
            settled = replace(chunk, utterances=_after_rewinds(reader, transcript, chunk, is_whole))
            position = chunk.position
            yield settled
    except FileNotFoundError:
        return  # deleted since it was found
    except OSError as error:
        problem = f"Cannot read {transcript}: {error.strerror}. Check its permissions."
        yield Chunk([], position, [problem], problem)


def _after_rewinds(reader: Reader, transcript: str, chunk: Chunk, is_whole: bool) -> list[Utterance]:
    """The messages that the chunk takes back or restores, and then the rest of its own."""
    said = [it for it in chunk.utterances if not is_observers(it.folder)]
    for name in {it.transcript for it in chunk.rewinds}:
        again = [chunk] if is_whole and not name else reader.read(name or transcript, None)
        every = (it for part in again for it in part.utterances)
        said += withdrawn_among(every, [it for it in chunk.rewinds if it.transcript == name])
    if not (changed := {(it.id, it.at): it for it in said if it.is_withdrawn or it.is_restored}):
        return said
    own = {(it.id, it.at) for it in chunk.utterances}
    first = (it for key, it in changed.items() if it.is_withdrawn or key not in own)
    rest = (changed.get((it.id, it.at), it) for it in said if not (it.is_withdrawn or it.is_restored))
    return [*first, *(it for it in rest if not it.is_withdrawn)]


class _Taken(NamedTuple):
    """The messages of one chunk that are to be stored."""

    due: Due
    entries: list[Entry]
    lines: list[int]
    covered: set[int]  # places in `entries`


def take_from(
    db: Database, agent: Agent, chosen: Iterable[Source], reread: bool, only: Collection[Path] | None
) -> Iterator[Tally]:
    """Store what is new in the sources, and yield the tally after each commit. Hold the agent's capture lock."""
    tally, unfinished = Tally(), read_ahead.start(db, agent.name)
    log_of = cache(partial(Log, db, agent, began_at=unfinished))
    intakes = {it.id: Intake(db, agent, it, log_of, tally) for it in chosen}
    due = [it for intake in intakes.values() for it in intake.due(reread, only)]
    tally.bytes_due = sum(it.size for it in due)
    rounds = list(newest_first(due))
    tally.reads_ahead = len(rounds) > 1 or unfinished is not None
    for one_round in rounds:
        for source, its_own in groupby(one_round, lambda it: it.source):
            yield from intakes[source].read(its_own)
    for intake in intakes.values():
        intake.finish()
    if tally.reads_ahead and only is None:
        with transaction(db):
            read_ahead.settle(db, agent.name)
    tally.bytes_read = tally.bytes_due
    yield tally


class Intake:
    """One capture of one source."""

    def __init__(
        self, db: Database, agent: Agent, source: Source, log_of: Callable[[str, bool], Log], tally: Tally
    ) -> None:
        self._db, self._source, self._tally = db, source, tally
        self._reader = reader_for(source.harness, agent.settings.zone)
        self._log = log_of(source.harness, self._reader.ids_are_unique)
        self._selection = Selection(db, agent, source)
        self._taken: list[_Taken] = []
        self._withdrawn: list[tuple[str, str, bool]] = []
        self._restored: list[Entry] = []
        self._titles: dict[str, str] = {}
        self._holds = (source.is_export or source.hold_before is not None) and not agent.settings.on_main_node
        self._moved: dict[bytes, Cursor] = {}
        self._rows = self._chars = 0
        self._is_active = True
        # What discovery found wrong, or None if it looked at only some files; and the cursors of deleted transcripts.
        self._problems: list[str] | None = None
        self._gone: Collection[bytes] = ()

    def due(self, reread: bool, only: Collection[Path] | None) -> Iterator[Due]:
        found = self._reader.discover(self._source.path, only)
        problems = list(map(storable, found.problems))
        self._tally.warnings += problems
        if only is not None and not found.fingerprints:
            self._is_active = False
            return
        unseen = cursors.of_source(self._db, self._source.id)
        for transcript, fingerprint in found.fingerprints.items():
            cursor = unseen.pop(os.fsencode(transcript), None)
            is_upgrade = cursor is not None and cursor.reader_version != self._reader.version
            if reread or is_upgrade:
                cursor = None
            if not (cursor and cursor.fingerprint == fingerprint):
                size, changed_at = measure(found, transcript)
                # A later export overrules an earlier one, so exports keep their order.
                changed_at = 0 if self._source.is_export else changed_at
                yield Due(self._source.id, transcript, fingerprint, cursor, is_upgrade, size, changed_at)
        if only is None:
            self._problems, self._gone = problems, () if problems else unseen

    def read(self, transcripts: Iterable[Due]) -> Iterator[Tally]:
        for due in takewhile(lambda _: self._is_active, transcripts):
            self._tally.files += 1
            reading = SecondReading(self._log, self._source.last_capture_at, due.is_upgrade)
            read_before = self._tally.bytes_read
            for chunk in chunks(self._reader, due.transcript, due.cursor.position if due.cursor else None):
                self._tally.bytes_read = read_before + int(due.size * (1 if chunk.finished else chunk.share_read))
                self._take(due, chunk, reading)
                if self._rows + len(self._moved) >= COMMIT_ROWS or self._chars >= _COMMIT_CHARS:
                    if not self._commit():
                        return
                    yield self._tally
            self._tally.bytes_read = read_before + due.size
        # The last commit of all is left to `finish`, so that a small capture waits for the disk once.
        if self._tally.bytes_read < self._tally.bytes_due and self._is_active and self._commit():
            yield self._tally

    def finish(self) -> None:
        if self._is_active:
            with transaction(self._db):
                self._commit()
                sources.note_capture(self._db, self._source, self._problems)
                cursors.drop(self._db, self._source.id, self._gone)

    def _take(self, due: Due, chunk: Chunk, reading: SecondReading) -> None:
        self._tally.warnings += map(storable, chunk.warnings)
        log, taken = self._log, _Taken(due, [], [], set())
        for said, workspace, project in self._selection.placed(chunk.utterances):
            if said.is_withdrawn:
                self._withdrawn.append((log.identity(said), clock.stamp(said.at), due.is_upgrade))
                continue
            if (standing := reading.standing_of(said)) == "unwanted" and not said.is_restored:
                continue
            entry = log.entry(said, workspace, project)
            if said.is_restored:
                self._restored.append(entry)
            if standing == "unwanted":
                continue
            if standing == "covered":
                taken.covered.add(len(taken.entries))
            taken.entries.append(entry)
            taken.lines.append(said.line)
            self._chars += len(entry.text)
            if len(said.text) > MAX_MESSAGE_CHARS and not log.has(said):
                place = f"{due.transcript}:{said.line}" if said.line else due.transcript
                self._warn(
                    f"{place} holds a message above {MAX_MESSAGE_CHARS:,} characters, so only "
                    "its start and end were kept. Put what matters from its middle in a note."
                )
        self._taken.append(taken)
        self._rows += len(taken.entries)
        self._titles |= chunk.titles
        problem = chunk.problem and storable(chunk.problem)
        cursor = Cursor(self._reader.version, due.fingerprint if chunk.finished else "", chunk.position, problem)
        self._moved[os.fsencode(due.transcript)] = cursor

    def _commit(self) -> bool:
        """Store messages and cursors together. False, storing nothing, if the source was paused or removed."""
        with transaction(self._db):
            self._is_active = sources.is_active(self._db, self._source)
            if not self._is_active:
                return False
            now, newest = clock.stamp(), messages.newest(self._db)
            for identity, at, is_upgrade in self._withdrawn:
                # An upgrade changes no note.
                self._log.withdraw(identity, at, keeps_lines=is_upgrade)
            self._tally.messages += sum(self._log.restore(entry, now) for entry in self._restored)
            store = self._store_in_turn if self._tally.reads_ahead else self._store
            for taken in self._taken:
                store(taken, now)
            if self._holds:
                messages.hold(self._db, newest, self._source.hold_before)
            while self._titles:
                self._log.entitle(*self._titles.popitem(), newest)
            self._tally.steps += messages.steps_after(self._db, newest)
            cursors.save(self._db, self._source.id, self._moved)
        self._taken, self._withdrawn, self._restored, self._moved, self._rows, self._chars = [], [], [], {}, 0, 0
        return True

    def _store_in_turn(self, taken: _Taken, now: str) -> None:
        """Store a transcript's messages as if no transcript that comes after it had been read yet."""
        db, turn, newest = self._db, (self._source.id, taken.due.transcript), messages.newest(self._db)
        copies = self._log.copies([it for place, it in enumerate(taken.entries) if place not in taken.covered])
        dropped = messages.drop(db, read_ahead.out_of_turn(db, *turn, copies))
        self._tally.messages -= len(dropped)
        self._tally.steps -= dropped.count("tool")
        self._store(taken, now)
        read_ahead.note(db, *turn, range(newest + 1, messages.newest(db) + 1))

    def _store(self, taken: _Taken, now: str) -> None:
        if not taken.covered and self._log.are_plain(taken.entries):
            self._tally.messages += self._log.add_all(taken.entries, now)
            return
        for place, (entry, line) in enumerate(zip(taken.entries, taken.lines, strict=True)):
            try:
                self._tally.messages += self._log.add(entry, now, is_covered=place in taken.covered)
            except ChangedWordsError:
                if taken.due.is_upgrade:
                    continue
                if self._source.is_export:
                    self._warn(f"{taken.due.transcript} has other words for some stored messages. The first ones stay.")
                else:
                    self._warn(
                        f"{taken.due.transcript}:{line} has the id and time of a stored message but other words, so "
                        "the first version stays. Give it an id of its own to have it stored."
                    )

    def _warn(self, warning: str) -> None:
        self._tally.warnings.append(storable(warning))
