"""Following a file of JSON lines as it grows, is rewritten or is replaced."""

import codecs
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import from_json

from hilo import clock
from hilo.capture.reader import Chunk, Utterance
from hilo.errors import HiloError

MAX_LINE_BYTES = 64_000_000
MAX_WARNINGS = 20
CHUNK_MESSAGES = 2_000
_CHUNK_CHARS = 2_000_000
_FINGERPRINT_BYTES = 16_384
_ABANDONED_AFTER_SECONDS = 600
# How many lines since the last message show that a file has stopped yielding: lines not understood, and any lines.
_MANY_UNREAD, _MANY_SILENT = 20, 5_000

Record = dict[str, Any]


class BadLineError(HiloError):
    """A line that may hold a message and cannot be read. Its cause follows "FILE:LINE" and never quotes the line."""


class UnknownRecordError(Exception):
    """A record of a new kind that shows no sign of speech. It matters only if messages stop coming."""


class _BlankLineError(Exception):
    pass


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


Parser = Callable[[Record, Position], Utterance | None]


def follow(file: str, position: str | None, parse: Parser) -> Iterator[Chunk]:
    with Path(file).open("rb", buffering=1 << 16) as stream:
        if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            problem = f"{file} is UTF-16 text. Save it as UTF-8."
            yield Chunk([], None, [problem], problem, finished=True)
        else:
            yield from _Pass(file, stream, position).chunks(parse)


class _Pass:
    """One reading of one file, from where the last one stopped."""

    def __init__(self, file: str, stream: BinaryIO, saved: str | None) -> None:
        self._file, self._stream = file, stream
        self._status = os.fstat(stream.fileno())
        self._position = Position(**json.loads(saved)) if saved else Position()
        if saved and not self._only_appended():
            self._position = Position()
        self._position.size, self._position.changed_ns = self._status.st_size, self._status.st_ctime_ns
        self._warnings: list[str] = []
        self._bad_lines = 0

    def chunks(self, parse: Parser) -> Iterator[Chunk]:
        position, stream = self._position, self._stream
        said: list[Utterance] = []
        chars, finished, started_at = 0, True, position.offset
        last_message_before = position.last_message_line
        stream.seek(position.offset)
        while line := stream.readline(MAX_LINE_BYTES):
            length, complete = len(line), line[-1] == 10
            try:
                if length == MAX_LINE_BYTES and not complete:
                    length, complete = self._skip_rest_of_line()
                    raise BadLineError(f"is above {MAX_LINE_BYTES:,} bytes", "Shorten it to have it read.")
                # A line can be tens of megabytes, so each form of it goes as soon as the next exists.
                record = _decode(line)
                del line
                utterance = parse(record, position)
                del record
                if utterance:
                    said.append(utterance)
                    chars += len(utterance.text)
                    position.last_message_line, position.unread = position.newlines + 1, 0
            except _BlankLineError:
                pass
            except UnknownRecordError:
                position.unread += 1
            except BadLineError as error:
                if not complete and isinstance(error.__cause__, ValueError) and not _holds_a_record(error.__cause__):
                    finished = self._abandoned()
                    break
                self._warn(error)
            position.offset += length
            position.newlines += complete
            if not complete:
                break
            if len(said) >= CHUNK_MESSAGES or chars >= _CHUNK_CHARS:
                position.stalled = False
                yield self._chunk(said, finished=False)
                said, chars = [], 0
        if position.offset > started_at:
            self._judge(yielded=position.last_message_line != last_message_before)
        yield self._chunk(said, finished)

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

    def _skip_rest_of_line(self) -> tuple[int, bool]:
        while (piece := self._stream.readline(1 << 20)) and not piece.endswith(b"\n"):
            pass
        return self._stream.tell() - self._position.offset, bool(piece)

    def _abandoned(self) -> bool:
        """A half-written last line is left for its writer to finish, and reported once the writer seems gone."""
        if clock.now().timestamp() - self._status.st_mtime < _ABANDONED_AFTER_SECONDS:
            return False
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
        self._position.fingerprint = self._fingerprint()
        warnings, self._warnings = self._warnings, []
        problem = self._stall() if self._position.stalled else None
        return Chunk(said, json.dumps(vars(self._position)), warnings, problem, finished)


def _decode(line: bytes) -> Record:
    try:
        record = from_json(line, cache_strings="keys")
    except ValueError:
        # The fast parser refuses half a surrogate pair, which hosts write when they cut text in an emoji, and a BOM.
        try:
            if not (text := line.decode("utf-8-sig", "surrogatepass").strip()):
                raise _BlankLineError
            record = json.loads(text, strict=False)
        except UnicodeDecodeError as error:
            raise BadLineError("is not UTF-8 text", "Save the file as UTF-8.") from error
        except (ValueError, RecursionError) as error:
            raise BadLineError("is not valid JSON", _mending(line)) from error
    if not isinstance(record, dict):
        raise BadLineError("is not a JSON object", _mending(line))
    return record


def _mending(line: bytes) -> str:
    if (bare := line.strip()).startswith(b"["):
        return "If the file is one JSON array, `jq -c '.[]'` puts one object on each line."
    if b"}\r{" in bare:
        return "Save the file with LF or CRLF line ends, not CR."
    return f"Put one whole JSON object on each line{', with no comma after it' if bare.endswith(b'},') else ''}."


def _holds_a_record(error: ValueError) -> bool:
    """Whether a whole value came before the fault, so that no further writing could mend the line."""
    return isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"
