"""Reading a JSON list that is larger than memory, one item at a time, and of each item only the fields wanted."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import IO, Any

import ijson

from hilo.errors import HiloError

MAX_ITEM_BYTES = 64_000_000
MAX_ITEM_VALUES = 1_000_000
_PIECE_CHARS = 256_000

# The keys to keep of an object, or of each object in a list, with the fields of their values. ANY stands for every key.
Fields = Mapping[str, "Fields"]
ANY = "*"
PLAIN: Fields = {}

# Text that was cut inside an emoji holds half a surrogate pair, at which ijson stops. A whole pair is 12 characters.
_PAIR_CHARS = 12
_ESCAPE = re.compile(
    r"\\(?:\\|(?P<unfinished>.{0,10}\Z)|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..))", re.DOTALL | re.IGNORECASE
)
_LONG_NUMBER = b"0" * 2_000
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_DEPTH = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class BadJsonError(HiloError):
    """Its cause follows a file's name, and never quotes the file."""


class JsonItems:
    """The items of a file's list. A file that holds another kind of value has that as its one item."""

    def __init__(self, file: IO[bytes], fields: Fields) -> None:
        self._text, self._fields = io.TextIOWrapper(file, "utf-8-sig", newline=""), fields
        self._events = chain.from_iterable(self._parsed_pieces())
        self.bytes_read = self._count = self._item_start = self._values = 0

    def __iter__(self) -> Iterator[Any]:
        for event, value in self._events:
            if event not in ("start_array", "end_array"):
                yield self._value(event, value, self._fields)
                self._count, self._item_start, self._values = self._count + 1, self.bytes_read, 0

    def _value(self, event: str, value: Any, fields: Fields, is_in_list: bool = False) -> Any:
        """Only as deep as `fields` goes, so no nesting in the file can exhaust the stack."""
        self._values += 1
        if self._values > MAX_ITEM_VALUES:
            raise self._too_large(f"{MAX_ITEM_VALUES:,} values")
        if event == "start_map":
            kept, of_any = dict[str, Any](), fields.get(ANY)
            for event, key in self._events:
                if event == "end_map":
                    return kept
                event, value = next(self._events)
                if (its_fields := fields.get(key, of_any)) is not None:
                    kept[key] = self._value(event, value, its_fields)
                elif event in _DEPTH:
                    self._pass_over()
        if event == "start_array" and not is_in_list:
            items: list[Any] = []
            for event, value in self._events:
                if event == "end_array":
                    return items
                items.append(self._value(event, value, fields, is_in_list=True))
        if event == "start_array":
            self._pass_over()
        return value

    def _pass_over(self) -> None:
        depth = 1
        for event, _ in self._events:
            if event in _DEPTH and not (depth := depth + _DEPTH[event]):
                return

    def _parsed_pieces(self) -> Iterator[list[tuple[str, Any]]]:
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events)
        try:
            for piece in self._pieces():
                self.bytes_read += len(piece)
                if self.bytes_read - self._item_start > MAX_ITEM_BYTES:
                    raise self._too_large(f"{MAX_ITEM_BYTES // 1_000_000} MB")
                parser.send(piece)
                yield events
                events.clear()
            parser.close()
        except UnicodeDecodeError:
            raise BadJsonError("is not UTF-8 text", "Use the file as it was downloaded, or save it as UTF-8.") from None
        except (ijson.JSONError, ArithmeticError):
            yield events
            where = f" after its conversation {self._count:,}" if self._count else ""
            raise BadJsonError(f"is cut off or is not valid JSON{where}", "Download the export again.") from None
        yield events

    def _pieces(self) -> Iterator[bytes]:
        unfinished = ""

        def mended(escape: re.Match[str]) -> str:
            nonlocal unfinished
            if escape.lastgroup == "unfinished":
                unfinished = escape[0]
                return ""
            return r"\ufffd" if escape.lastgroup == "half" else escape[0]

        # The spaces at the end finish whatever escape the last piece left open.
        for piece in chain(iter(lambda: self._text.read(_PIECE_CHARS), ""), [" " * _PAIR_CHARS]):
            text, unfinished = unfinished + piece, ""
            if text := _ESCAPE.sub(mended, text):
                yield _without_long_numbers(text.encode())

    def _too_large(self, limit: str) -> BadJsonError:
        return BadJsonError(
            f"is past the limit of {limit} for one conversation, at number {self._count + 1:,}",
            "Take that conversation out of the unpacked file, and add the file.",
        )


def _without_long_numbers(piece: bytes) -> bytes:
    """ijson crashes the process at an integer of over 4,300 digits.

    A digit that is written as an escape means the same in a string, and makes a number invalid.
    """
    pieces, start, digits = [], 0, piece.translate(_DIGITS_AS_ZERO)
    while (found := digits.find(_LONG_NUMBER, start)) >= 0:
        end = found + len(_LONG_NUMBER)
        pieces += [piece[start : end - 1], rb"\u003", piece[end - 1 : end]]
        start = end
    return b"".join([*pieces, piece[start:]])
