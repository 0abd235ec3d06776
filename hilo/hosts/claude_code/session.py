"""What each record of a Claude Code session's file holds."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Utterance
from hilo.capture.readers.calls import Kept, OpenCalls
from hilo.capture.readers.lines import Found, Position, record_at
from hilo.capture.readers.records import (
    Record,
    UnknownRecordError,
    names_a_speaker,
    string,
    unknown_shape,
)
from hilo.capture.readers.times import moment
from hilo.hosts.claude_code import tools
from hilo.hosts.claude_code.branches import Branches
from hilo.hosts.claude_code.words import Words, is_queued_prompt, said_in

_BOOKKEEPING = re.compile(
    "attachment|system|summary|progress|queue-operation|last-prompt|mode|permission-mode|tools-used|cost-state|atis-latch|tag"
    "|api-request.*|file-history.*|agent-.*|.*-title|.*-snapshot"
)


class Session:
    """One reading of one session's file."""

    def __init__(self, transcript: str, zone: ZoneInfo) -> None:
        self._name, self._zone, self._branches = Path(transcript).stem, zone, Branches(transcript)
        self._traffic = tools.Traffic(OpenCalls(partial(record_at, transcript), tools.calls_in))

    def parse(self, record: Record, position: Position) -> Found | Utterance:
        if position.session_folder is None:
            position.session_folder = string(record, "cwd")
        kind = record.get("type")
        found: Sequence[Kept | Words] = ()
        if kind in ("user", "assistant") or (kind == "attachment" and is_queued_prompt(record)):
            if record.get("isSidechain"):
                return []
            found = [*self._traffic.kept_of(record, position), *said_in(record)]
        elif kind == "pr-link":
            found = tools.pull_request(record) if "timestamp" in record else []
        elif not (isinstance(kind, str) and _is_bookkeeping(kind)):
            if names_a_speaker(record):
                raise unknown_shape()
            if not _looks_like_bookkeeping(record):
                raise UnknownRecordError
        if not found:
            return self._branches.note(record, False, position)
        last = found[-1]
        if last.role == "user":
            position.edited = []
        rewinds = self._branches.note(record, isinstance(last, Words), position)
        if len(found) == 1 and not rewinds:  # nearly every message
            return self._utterance(record, last, 0, position)
        # The record's last message takes its uuid, and any before that one a numbered form of it.
        numbered = zip(found, reversed(range(len(found))), strict=True)
        return [*rewinds, *(self._utterance(record, it, number, position) for it, number in numbered)]

    def _utterance(self, record: Record, it: Kept | Words, number: int, position: Position) -> Utterance:
        uuid, at = string(record, "uuid"), moment(record.get("timestamp"), self._zone)
        own_name, sender = (it.name, None) if isinstance(it, Kept) else (None, it.sender)
        if not (name := own_name or (f"{uuid}:{number}" if uuid and number else uuid)) or not at:
            raise unknown_shape()
        return Utterance(
            id=name,
            conversation=string(record, "sessionId") or self._name,
            role=it.role,
            text=it.text,
            at=at,
            folder=position.session_folder,
            current_folder=string(record, "cwd"),
            user=sender,
            line=position.newlines + 1,
            is_addition=isinstance(it, Kept) or bool(sender or number),
        )


@lru_cache(256)
def _is_bookkeeping(kind: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(kind))


def _looks_like_bookkeeping(record: Record) -> bool:
    """Whether a record of a new kind is bookkeeping: unlike speech, it has no id, no time and no prose."""
    return (
        {"type", "sessionId"} <= record.keys()
        and not {"uuid", "timestamp"} & record.keys()
        and not any(isinstance(value, dict) or " " in str(value) for value in record.values())
    )
