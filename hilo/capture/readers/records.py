"""One JSON record of a transcript: decoding it, looking into it, and what can be wrong with it."""

import json
from typing import Any

from pydantic_core import from_json

from hilo.errors import HiloError

Record = dict[str, Any]


class BadLineError(HiloError):
    """A line that may hold a message and cannot be read. Its cause follows "FILE:LINE" and never quotes the line."""


def unknown_shape() -> BadLineError:
    return BadLineError("is a record of a shape that this Hilo does not know", "Upgrade Hilo, which then reads it.")


class UnknownRecordError(Exception):
    """A record of a new kind that shows no sign of speech. It matters only if messages stop coming."""


class BlankLineError(Exception):
    pass


def decode(line: bytes) -> Record:
    try:
        record = from_json(line, cache_strings="keys")
    except ValueError:
        # The fast parser refuses half a surrogate pair, which hosts write when they cut text in an emoji, and a BOM.
        try:
            if not (text := line.decode("utf-8-sig", "surrogatepass").strip()):
                raise BlankLineError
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


def holds_a_record(error: ValueError) -> bool:
    """Whether a whole value came before the fault, so that no further writing could mend the line."""
    return isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"


def string(record: Record, key: str) -> str | None:
    value = record.get(key)
    return value if isinstance(value, str) and value else None


def inner(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def texts(content: object, kinds: tuple[str, ...] = ("text",)) -> list[str]:
    """A message's text, or its blocks of these kinds. Text in a block of another kind is a shape we do not know."""
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        raise unknown_shape()
    found = []
    for block in content:
        if not isinstance(block, dict):
            raise unknown_shape()
        if block.get("type") in kinds or "text" in block:
            if block.get("type") not in kinds or not isinstance(block.get("text"), str):
                raise unknown_shape()
            found.append(block["text"])
    return found


def parsed(text: object) -> object:
    """The value in a tool's JSON text; None if it is not JSON."""
    try:
        return json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return None


def as_record(value: object) -> Record:
    """An object that a host wrote either as itself or as JSON text; empty if it is neither."""
    found = value if isinstance(value, dict) else parsed(value)
    return found if isinstance(found, dict) else {}


def objects(value: object) -> list[Record]:
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []


def blocks(content: object, kind: str) -> list[Record]:
    """A message's blocks of one kind."""
    if not isinstance(content, list):  # not through `objects`, since this runs for every record of every transcript
        return []
    return [it for it in content if isinstance(it, dict) and it.get("type") == kind]


def plain_text(content: object) -> str:
    """The text of a tool's result. Unlike speech, a result of an unknown shape is no fault."""
    if isinstance(content, list):
        return "\n".join(filter(None, (string(block, "text") for block in content if isinstance(block, dict))))
    return content if isinstance(content, str) else ""


def names_a_speaker(value: object, depth: int = 3) -> bool:
    if isinstance(value, dict) and depth:
        return any(names_a_speaker(nested, depth - 1) for nested in value.values())
    return value in ("user", "assistant", "human")
