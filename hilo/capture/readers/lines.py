"""Following a file of JSON lines as it grows, is rewritten or is replaced."""

import codecs
import hashlib
import io
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from hilo import clock
from hilo.capture.reader import Chunk, Rewind, Utterance
from hilo.capture.readers.records import (
    BadLineError,
    BlankLineError,
    Record,
    UnknownRecordError,
    decode,
    holds_a_record,
)
from hilo.capture.readers.zstd import Unpacked

MAX_LINE_BYTES = 64_000_000
MAX_WARNINGS = 20
CHUNK_MESSAGES = 2_000
CHUNK_CHARS = 2_000_000
_FINGERPRINT_BYTES = 16_384
_ABANDONED_AFTER_SECONDS = 600
# How many lines since the last message show that a file has stopped yielding: lines not understood, and any lines.
_MANY_UNREAD, _MANY_SILENT = 20, 5_000


@dataclass
class Position:
    offset: int = 0
    newlines: int = 0
    size: int = 0
    changed_ns: int = 0
    fingerprint: str = ""
    last_message_line: int = 0
    # Lines since the last message that were not understood.
    unread: int = 0
    stalled: bool = False
    session_folder: str | None = None
    # What else a parser has to remember from one line to the next.
    notes: dict[str, str] = field(default_factory=dict)
    # Where the line of each tool call that has no result yet starts, and digests of the paths edited lately.
    open_calls: dict[str, int] = field(default_factory=dict)
    edited: list[str] = field(default_factory=list)
    # The lines of the prompts to which the conversation can be rewound. See `rewinds`.
    prompts: dict[str, str] = field(default_factory=dict)
    # The lines of both prompts of each fork that counts as a rewind so far, and the latest records since the last one.
    forks: list[tuple[int, int]] = field(default_factory=list)
    tips: list[str] = field(default_factory=list)


Found = Sequence[Utterance | Rewind]
Parser = Callable[[Record, Position], Found | Utterance | None]


def follow(file: str, position: str | None, parse: Parser) -> Iterator[Chunk]:
    with Path(file).open("rb", buffering=1 << 16) as stream:
        if file.endswith(".zst"):
            yield from unpack(file, stream, parse)
        elif stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            problem = f"{file} is UTF-16 text. Save it as UTF-8."
            yield Chunk([], None, [problem], problem, finished=True)
        else:
            yield from _FilePass(file, stream, position).chunks(parse)


def record_at(file: str, offset: int) -> Record:
    """The record of a line that an earlier capture read."""
    with Path(file).open("rb") as stream:
        stream.seek(offset)
        return decode(stream.readline(MAX_LINE_BYTES))


def numbered_records(file: str, first_line: int) -> Iterator[tuple[int, Record]]:
    """The records from that line on, each with the number of its line. One that cannot be read is empty."""
    with Path(file).open("rb", buffering=1 << 16) as stream:
        number = 1
        while line := stream.readline(MAX_LINE_BYTES):
            if number >= first_line:
                try:
                    yield number, decode(line)
                except (BadLineError, BlankLineError):
                    yield number, {}
            number += line[-1] == 10


def read_whole(name: str, stream: BinaryIO, parse: Parser) -> Iterator[Chunk]:
    """Read lines that are no longer added to, such as an archive's."""
    return _Pass(name, stream).chunks(parse)


def unpack(name: str, packed: BinaryIO, parse: Parser) -> Iterator[Chunk]:
    """Like `read_whole`, for lines that are compressed with zstd."""
    unpacked = Unpacked(packed)
    yield from read_whole(name, io.BufferedReader(unpacked), parse)
    if unpacked.fault:
        problem = f"{name} {unpacked.fault}"
        yield Chunk([], None, [problem], problem, finished=True)


class _Pass:
    """One reading of a stream of lines."""

    def __init__(self, file: str, stream: BinaryIO) -> None:
        self._file, self._stream = file, stream
        self._position = Position()
        self._warnings: list[str] = []
        self._rewinds: list[Rewind] = []
        self._bad_lines = 0

    def chunks(self, parse: Parser) -> Iterator[Chunk]:
        position, stream = self._position, self._stream
        said: list[Utterance] = []
        chars, finished, started_at = 0, True, position.offset
        last_message_before = position.last_message_line
        while line := stream.readline(MAX_LINE_BYTES):
            length, complete = len(line), line[-1] == 10
            try:
                if length == MAX_LINE_BYTES and not complete:
                    length, complete = self._skip_rest_of_line()
                    raise BadLineError(f"is above {MAX_LINE_BYTES:,} bytes", "Shorten it to have it read.")
                # A line can be tens of megabytes, so each form of it goes as soon as the next exists.
                record = decode(line)
                del line
                found = parse(record, position)
                del record
                chars += self._collect(found, said) if found else 0
            except BlankLineError:
                pass
            except UnknownRecordError:
                position.unread += 1
            except BadLineError as error:
                if not complete and isinstance(error.__cause__, ValueError) and not holds_a_record(error.__cause__):
                    finished = self._abandoned()
                    break
                self._warn(error)
            position.offset += length
            position.newlines += complete
            if not complete:
                break
            if len(said) >= CHUNK_MESSAGES or chars >= CHUNK_CHARS:
                position.stalled = False
                yield self._chunk(said, finished=False)
                said, chars = [], 0
        if position.offset > started_at:
            self._judge(yielded=position.last_message_line != last_message_before)
        yield self._chunk(said, finished)

    def _collect(self, found: Found | Utterance, said: list[Utterance]) -> int:
        """Keep what a line held, and return the number of its characters."""
        position = self._position
        position.last_message_line, position.unread = position.newlines + 1, 0
        if isinstance(found, Utterance):
            said.append(found)
            return len(found.text)
        self._rewinds += [it for it in found if isinstance(it, Rewind)]
        said += (own := [it for it in found if isinstance(it, Utterance)])
        return sum(len(it.text) for it in own)

    def _skip_rest_of_line(self) -> tuple[int, bool]:
        length = MAX_LINE_BYTES
        while (piece := self._stream.readline(1 << 20)) and not piece.endswith(b"\n"):
            length += len(piece)
        return length + len(piece), bool(piece)

    def _abandoned(self) -> bool:
        self._warnings.append(
            f"{self._file}:{self._position.newlines + 1} is not whole JSON. It will be read once it is complete."
        )
        return True

    def _warn(self, error: BadLineError) -> None:
        self._position.unread += 1
        self._bad_lines += 1
        if self._bad_lines <= MAX_WARNINGS:
            place = f"{self._file}:{self._position.newlines + 1}"
            self._warnings.append(f"{place} {error.cause}, so it was passed over. {error.next_step}")

    def _judge(self, yielded: bool) -> None:
        position, stalled_before = self._position, self._position.stalled
        position.stalled = (
            position.unread >= (_MANY_UNREAD if yielded else 1)
            or position.newlines - position.last_message_line >= _MANY_SILENT
        )
        if (unlisted := self._bad_lines - MAX_WARNINGS) > 0:
            self._warnings.append(
                f"{self._file} has {unlisted:,} more lines that were passed over. Mend the first ones."
            )
        if position.stalled and not stalled_before and not self._bad_lines:
            self._warnings.append(self._stall())

    def _stall(self) -> str:
        return (
            f"{self._file} yields no messages from line {self._position.last_message_line + 1} on. "
            "Check its format; if the host has changed it, upgrade Hilo, which then reads the file again."
        )

    def _chunk(self, said: list[Utterance], finished: bool) -> Chunk:
        warnings, rewinds, self._warnings, self._rewinds = self._warnings, self._rewinds, [], []
        problem = self._stall() if self._position.stalled else None
        return Chunk(said, json.dumps(vars(self._position)), warnings, problem, finished, rewinds)


class _FilePass(_Pass):
    """One reading of one file, from where the last one stopped."""

    def __init__(self, file: str, stream: BinaryIO, saved: str | None) -> None:
        super().__init__(file, stream)
        self._status = os.fstat(stream.fileno())
        if saved:
            self._position = Position(**json.loads(saved))
            if not self._only_appended():
                self._position = Position()
        self._position.size, self._position.changed_ns = self._status.st_size, self._status.st_ctime_ns
        stream.seek(self._position.offset)

    def _only_appended(self) -> bool:
        position, status = self._position, self._status
        # A file that was read to its end and then changed without growing was edited in place.
        edited = position.offset == position.size == status.st_size and position.changed_ns != status.st_ctime_ns
        return not edited and position.fingerprint == self._fingerprint()

    def _fingerprint(self) -> str:
        """Which file this is, and both ends of what has been read of it."""
        offset, descriptor = self._position.offset, self._stream.fileno()
        length = min(offset, _FINGERPRINT_BYTES)
        ends = os.pread(descriptor, length, 0) + os.pread(descriptor, min(length, offset - length), offset - length)
        return f"{self._status.st_ino}:{hashlib.sha256(ends).hexdigest()[:16]}"

    def _abandoned(self) -> bool:
        """A half-written last line is left for its writer to finish, and reported once the writer seems gone."""
        return clock.now().timestamp() - self._status.st_mtime >= _ABANDONED_AFTER_SECONDS and super()._abandoned()

    def _chunk(self, said: list[Utterance], finished: bool) -> Chunk:
        self._position.fingerprint = self._fingerprint()
        chunk, offset = super()._chunk(said, finished), self._position.offset
        return chunk if finished else replace(chunk, share_read=offset / max(1, offset, self._status.st_size))
