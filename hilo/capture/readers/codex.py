"""Codex's rollout files.

Each message is there twice: as sent to the model (`response_item`), among instructions, hook context and summaries
that look the same, and as shown to the person (`event_msg`). Only the second is read.
"""

import re
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.messages import Role
from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.injected import HILO_TAG, tagged
from hilo.capture.readers.lines import Position, follow
from hilo.capture.readers.records import (
    BadLineError,
    Record,
    UnknownRecordError,
    inner,
    names_a_speaker,
    string,
    texts,
    unknown_shape,
)
from hilo.capture.readers.times import moment
from hilo.capture.storable import digest
from hilo.memory.projects import remotes

_ITEMS: dict[str | None, Role] = {"UserMessage": "user", "AgentMessage": "assistant"}
_EVENTS: dict[str | None, Role] = {"user_message": "user", "agent_message": "assistant"}
_TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")
_INJECTED = tagged(
    HILO_TAG,
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "user_action",
    "turn_aborted",
    "subagent_notification",
    "hook_prompt",
)
_EDITOR_CONTEXT = re.compile(
    r"\A# (Context from my IDE setup|Files mentioned by the user):.*## My request( for Codex)?:", re.DOTALL
)
_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}")
_NUMBERED_ID = re.compile(r"item-\d+")
_COPYING_PAUSE = timedelta(seconds=1)


class CodexReader:
    version = 1
    # A reply's id comes from the model's provider, and local ones count from zero.
    ids_are_unique = False

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        folders = [root / name for name in ("sessions", "archived_sessions") if (root / name).is_dir()]
        found = Discovery()
        for folder in folders or [root]:
            part = find_files(folder, only, _is_rollout)
            found.fingerprints.update(part.fingerprints)
            found.problems.extend(part.problems)
        return found

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        return follow(transcript, position, self._parse)

    def _parse(self, record: Record, position: Position) -> Utterance | None:
        kind, payload, notes = record.get("type"), inner(record, "payload"), position.notes
        if "subagent" in notes:
            position.last_message_line = position.newlines + 1  # its silence is no sign of a changed format
        elif kind == "session_meta":
            _begin(payload, record, position)
        elif not payload:
            return self._from_before_events(record, position)
        elif "copying" in notes and self._is_copied(record, payload, notes):
            pass
        elif kind == "event_msg":
            return self._from_event(record, payload, position)
        elif kind == "turn_context":
            notes["cwd"] = string(payload, "cwd") or ""
        elif kind == "response_item":
            kinds = inner(payload, "internal_chat_message_metadata_passthrough").get("content_item_kinds")
            if kinds == ["user.text"]:
                notes["prompted"] = ""
        elif names_a_speaker(payload.get("role")):
            raise unknown_shape()
        return None

    def _is_copied(self, record: Record, payload: Record, notes: dict[str, str]) -> bool:
        """Whether a record is a copy. Older forks open with their parent's lines, written in one go."""
        turn, session = string(payload, "turn_id") or "", notes["session"]
        own_turn = _TIME_ORDERED_ID.fullmatch(turn) and _TIME_ORDERED_ID.fullmatch(session) and turn >= session
        at, before = self._time(record.get("timestamp")), moment(notes.pop("copying"), self._zone)
        if own_turn or (before and at - before > _COPYING_PAUSE):
            return False
        notes["copying"] = at.isoformat()
        return True

    def _from_event(self, record: Record, event: Record, position: Position) -> Utterance | None:
        kind, item = string(event, "type"), inner(event, "item")
        if kind == "item_completed" and (role := _ITEMS.get(string(item, "type"))):
            content, name = item.get("content"), string(item, "id")
        elif role := _EVENTS.get(kind):
            content, name = event.get("message"), None
        else:
            if kind in ("task_complete", "turn_complete", "turn_aborted"):
                _end_turn(event, position.notes)
            return None
        position.notes[role] = ""
        at = self._time(record.get("timestamp"))
        return _utterance(name, role, texts(content, _TEXT_BLOCKS), at, position)

    def _from_before_events(self, record: Record, position: Position) -> Utterance | None:
        """Read a record of the first releases, which wrote a header and then the model's bare items, with no times."""
        notes = position.notes
        if "session" not in notes and "type" not in record and string(record, "id") and "timestamp" in record:
            notes.update(session=record["id"], started=self._time(record["timestamp"]).isoformat())
        elif "started" not in notes:
            raise unknown_shape() if names_a_speaker(record) else UnknownRecordError
        elif record.get("type") == "message" and record.get("role") in ("user", "assistant"):
            written = texts(record.get("content"), _TEXT_BLOCKS)
            if position.session_folder is None and written and written[0].startswith("<environment_context>"):
                folder = re.search(r"(?:<cwd>|Current working directory: )([^<\n]+)", written[0])
                position.session_folder = folder[1] if folder else None
            at = self._time(notes["started"]) + timedelta(milliseconds=position.newlines)
            return _utterance(None, record["role"], written, at, position)
        return None

    def _time(self, written: object) -> datetime:
        if at := moment(written, self._zone):
            return at
        raise unknown_shape()


def _is_rollout(name: str) -> bool:
    return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))


def _begin(meta: Record, record: Record, position: Position) -> None:
    notes = position.notes
    if not (session := string(meta, "id")):
        raise unknown_shape()
    if session == notes.get("session"):
        return
    if "session" not in notes:
        notes["session"], position.session_folder = session, string(meta, "cwd")
        # The position is stored, so the URL loses its credentials here.
        if remote := remotes.normalised(string(inner(meta, "git"), "repository_url") or ""):
            notes["remote"] = remote
        if {"subagent", "internal"} & inner(meta, "source").keys() or meta.get("thread_source") == "subagent":
            notes["subagent"] = ""
    if session != notes["session"] or (meta.get("forked_from_id") and not meta.get("history_base")):
        notes["copying"] = string(record, "timestamp") or ""


def _end_turn(event: Record, notes: dict[str, str]) -> None:
    """Report a turn whose messages were sent to the model but not found as events: Codex has changed its format."""
    seen = {name for name in ("prompted", "user", "assistant") if notes.pop(name, None) is not None}
    if ("prompted" in seen and "user" not in seen) or (event.get("last_agent_message") and "assistant" not in seen):
        raise BadLineError("ends a turn whose messages this Hilo cannot find", "Upgrade Hilo, which then reads them.")


def _utterance(name: str | None, role: Role, written: list[str], at: datetime, position: Position) -> Utterance | None:
    if not (text := "\n\n".join(filter(None, map(_own_words if role == "user" else str.strip, written)))):
        return None
    if "session" not in position.notes:
        raise unknown_shape()
    # Codex numbers the messages of an older file when it converts one, and they must stay the same messages.
    if name is None or _NUMBERED_ID.fullmatch(name):
        name = digest(role, at.isoformat(), *written)[:16]
    return Utterance(
        id=name,
        conversation=position.notes["session"],
        role=role,
        text=text,
        at=at,
        folder=position.session_folder,
        current_folder=position.notes.get("cwd"),
        remote=position.notes.get("remote"),
        line=position.newlines + 1,
    )


def _own_words(text: str) -> str:
    text = _EDITOR_CONTEXT.sub("", _INJECTED.sub("", text).strip()).strip()
    return "" if text.startswith("# AGENTS.md instructions for ") else text
