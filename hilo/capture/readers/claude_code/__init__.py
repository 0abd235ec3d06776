"""Claude Code's session files, from 1.x on."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Chunk, Discovery, Rewind, Utterance
from hilo.capture.readers import rewinds
from hilo.capture.readers.calls import Kept, OpenCalls
from hilo.capture.readers.claude_code import tools
from hilo.capture.readers.claude_code.words import Words, is_queued_prompt, said_in
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.lines import Found, Position, follow, record_at
from hilo.capture.readers.records import (
    Record,
    UnknownRecordError,
    blocks,
    inner,
    names_a_speaker,
    string,
    unknown_shape,
)
from hilo.capture.readers.times import moment

_BOOKKEEPING = re.compile(
    "attachment|system|summary|progress|queue-operation|last-prompt|mode|permission-mode|tools-used|cost-state|atis-latch|tag"
    "|api-request.*|file-history.*|agent-.*|.*-title|.*-snapshot"
)
# Stands for the parent of a session's first prompt, which has none.
_START = "start"


class ClaudeCodeReader:
    version = 2
    ids_are_unique = True

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        # Claude Code's own folder holds other JSON lines beside projects/, such as the prompt history.
        projects = root / "projects"
        return find_files(
            projects if projects.is_dir() else root,
            only,
            lambda name: name.endswith(".jsonl") and not name.startswith("agent-"),
            skipped_folders=("subagents", "tool-results", "memory"),
        )

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        session = Path(transcript).stem
        traffic = tools.Traffic(OpenCalls(partial(record_at, transcript), tools.calls_in))
        return follow(transcript, position, lambda record, at: self._parse(record, at, session, traffic))

    def _parse(self, record: Record, position: Position, session: str, traffic: tools.Traffic) -> Found:
        if position.session_folder is None:
            position.session_folder = string(record, "cwd")
        kind = record.get("type")
        found: Sequence[Kept | Words] = ()
        if kind in ("user", "assistant") or (kind == "attachment" and is_queued_prompt(record)):
            if record.get("isSidechain"):
                return []
            found = [*traffic.kept_of(record, position), *said_in(record)]
        elif kind == "pr-link":
            found = tools.pull_request(record) if "timestamp" in record else []
        elif not (isinstance(kind, str) and _is_bookkeeping(kind)):
            if names_a_speaker(record):
                raise unknown_shape()
            if not _looks_like_bookkeeping(record):
                raise UnknownRecordError
        if not found:
            return _rewinds(record, False, position) if "uuid" in record else ()
        if found[-1].role == "user":
            position.edited = []
        # The record's last message takes its uuid, and any before that one a numbered form of it.
        said = [self._utterance(record, it, len(found) - place, position, session) for place, it in enumerate(found, 1)]
        return [*_rewinds(record, isinstance(found[-1], Words), position), *said]

    def _utterance(self, record: Record, it: Kept | Words, number: int, position: Position, session: str) -> Utterance:
        uuid, at = string(record, "uuid"), moment(record.get("timestamp"), self._zone)
        own_name, sender = (it.name, None) if isinstance(it, Kept) else (None, it.sender)
        if not (name := own_name or (f"{uuid}:{number}" if uuid and number else uuid)) or not at:
            raise unknown_shape()
        return Utterance(
            id=name,
            conversation=string(record, "sessionId") or session,
            role=it.role,
            text=it.text,
            at=at,
            folder=position.session_folder,
            current_folder=string(record, "cwd"),
            user=sender,
            line=position.newlines + 1,
            is_addition=isinstance(it, Kept) or bool(sender or number),
        )


def _rewinds(record: Record, has_words: bool, position: Position) -> list[Rewind]:
    """Parallel tool calls and compaction also give a record two children, so only a second prompt is a rewind."""
    kind, uuid, parent = record.get("type"), string(record, "uuid"), string(record, "parentUuid")
    if kind == "assistant" and parent:
        position.notes["linked"] = ""
    if not uuid or kind == "assistant" or blocks(inner(record, "message").get("content"), "tool_result"):
        return []
    if kind != "user" or not has_words or record.get("isMeta"):
        if parent and position.prompts:
            rewinds.beside_prompt(position, parent, uuid)
        return []
    # A resumed session can lose its link to what came before. So only the first turn is rewound by a new start.
    is_first = "prompted" not in position.notes
    position.notes["prompted"] = ""
    if parent or "linked" not in position.notes:
        rewinds.forget_parent(position, _START)
    if parent:
        return rewinds.at_prompt(position, parent, uuid)
    return rewinds.at_prompt(position, _START, uuid) if is_first or rewinds.knows_parent(position, _START) else []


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
