"""The format for any other host: one {conversation, id, role, text, at} a line."""

from collections.abc import Collection, Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.messages import Role
from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.injected import without_memory
from hilo.capture.readers.lines import Position, follow
from hilo.capture.readers.records import BadLineError, Record
from hilo.capture.readers.times import moment

_ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "agent": "assistant",
    "ai": "assistant",
    "bot": "assistant",
    "model": "assistant",
}
_NOT_SPEECH = frozenset({"system", "developer", "tool", "function", "tool_result", "toolresult", "thinking"})
_SHAPE = "Give each line conversation, id, role, text and at."


class JsonlReader:
    version = 1
    ids_are_unique = False

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        return find_files(root, only, lambda name: name.lower().endswith((".jsonl", ".ndjson")))

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        return follow(transcript, position, self._parse)

    def _parse(self, written: Record, position: Position) -> Utterance | None:
        record = {key.strip().lower(): value for key, value in written.items()}
        role = _required(record, "role").lower()
        if role in _NOT_SPEECH:
            return None
        if role not in _ROLES:
            raise BadLineError("has an unknown role", "Use user or assistant.")
        if "text" not in record:
            raise BadLineError("has no `text`", _SHAPE)
        text = _optional(record, "text")
        if text and _ROLES[role] == "user":
            text = without_memory(text)
        if not text:
            return None
        if not (at := moment(_required(record, "at"), self._zone)):
            raise BadLineError("has an `at` that is not an ISO 8601 time", "Write it like 2026-03-09T14:02:00-08:00.")
        return Utterance(
            id=_required(record, "id"),
            conversation=_required(record, "conversation"),
            role=_ROLES[role],
            text=text,
            at=at,
            folder=_optional(record, "workspace"),
            user=_optional(record, "user"),
            line=position.newlines + 1,
        )


def _required(record: Record, key: str) -> str:
    if (value := _optional(record, key)) is None:
        raise BadLineError(f"has no `{key}`", _SHAPE)
    return value


def _optional(record: Record, key: str) -> str | None:
    value = record.get(key)
    if isinstance(value, list | dict | bool):
        raise BadLineError(f"has something other than text or a number as `{key}`", "Write it as a JSON string.")
    # Tables with a gap in a column export its whole numbers as 7.0, and the gap as NaN.
    if value is None or value != value:
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip() or None
