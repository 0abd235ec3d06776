"""Codex's rollout files.

Each message is there twice: as sent to the model (`response_item`), among instructions, hook context and summaries
that look the same, and as shown to the person (`event_msg`). Only the second is read.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.messages import Role
from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers import rewinds
from hilo.capture.readers.calls import Kept, OpenCalls
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.lines import Found, Position, follow, record_at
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
from hilo.hosts.codex import tools, words
from hilo.hosts.codex.reverts import reverted_by
from hilo.memory.projects import remotes

_ITEMS: dict[str | None, Role] = {"UserMessage": "user", "AgentMessage": "assistant"}
_EVENTS: dict[str | None, Role] = {"user_message": "user", "agent_message": "assistant"}
_TURN_ENDS = ("task_complete", "turn_complete", "turn_aborted")
_TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")
_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}")
_NUMBERED_ID = re.compile(r"item-\d+")
# Turns that Codex copied from another host are dated by the import, and that host's own reader has them.
_IMPORTED_TURN = "external-import-turn-"
_COPYING_PAUSE = timedelta(seconds=1)


class CodexReader:
    version = 2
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
        traffic = tools.Traffic(OpenCalls(partial(record_at, transcript), tools.calls_in))
        return follow(transcript, position, lambda record, at: self._parse(record, at, transcript, traffic))

    def _parse(self, record: Record, position: Position, transcript: str, traffic: tools.Traffic) -> Found:
        kind, payload, notes = record.get("type"), inner(record, "payload"), position.notes
        if turn := string(payload, "turn_id"):
            notes["turn"] = turn[: len(_IMPORTED_TURN)]
        if "subagent" in notes or notes.get("turn") == _IMPORTED_TURN:
            position.last_message_line = position.newlines + 1  # its silence is no sign of a changed format
            if payload.get("type") in _TURN_ENDS:
                notes.pop("turn", None)
        elif kind == "session_meta":
            _begin(payload, record, position)
            return list(reverted_by(payload, transcript))
        elif not payload:
            return self._from_before_events(record, position)
        elif "copying" in notes and self._is_copied(record, payload, notes):
            pass
        elif kind == "event_msg":
            return self._from_event(record, payload, position, traffic)
        elif kind == "turn_context":
            notes["cwd"] = string(payload, "cwd") or ""
        elif kind == "response_item":
            kinds = inner(payload, "internal_chat_message_metadata_passthrough").get("content_item_kinds")
            if kinds == ["user.text"]:
                notes["prompted"] = ""
            return self._additions(record, traffic.of_item(record, position), position)
        elif names_a_speaker(payload.get("role")):
            raise unknown_shape()
        return []

    def _additions(self, record: Record, kept: list[Kept], position: Position) -> Found:
        if not kept or "heartbeat" in position.notes:
            return []
        at = self._time(record.get("timestamp"))
        named = ((it.name or digest(at.isoformat(), it.text)[:16], it) for it in kept)
        return [replace(_utterance(name, it.role, it.text, at, position), is_addition=True) for name, it in named]

    def _is_copied(self, record: Record, payload: Record, notes: dict[str, str]) -> bool:
        """Whether a record is a copy. Older forks open with their parent's lines, written in one go."""
        turn, session = string(payload, "turn_id") or "", notes["session"]
        own_turn = _TIME_ORDERED_ID.fullmatch(turn) and _TIME_ORDERED_ID.fullmatch(session) and turn >= session
        at, before = self._time(record.get("timestamp")), moment(notes.pop("copying"), self._zone)
        if own_turn or (before and at - before > _COPYING_PAUSE):
            return False
        notes["copying"] = at.isoformat()
        return True

    def _from_event(self, record: Record, event: Record, position: Position, traffic: tools.Traffic) -> Found:
        kind, item = string(event, "type"), inner(event, "item")
        if kind == "item_completed" and (role := _ITEMS.get(string(item, "type"))):
            content, name = item.get("content"), string(item, "id")
        elif role := _EVENTS.get(kind):
            content, name = event.get("message"), None
        elif kind == "thread_rolled_back":
            return _rolled_back(event.get("num_turns"), position)
        elif kind == "item_completed" and item.get("type") == "Plan" and (plan := string(item, "text")):
            return self._additions(record, [Kept("assistant", plan.strip())], position)
        else:
            if kind in _TURN_ENDS:
                _end_turn(event, position.notes)
            return self._additions(
                record, traffic.of_event(item if kind == "item_completed" else event, position), position
            )
        position.notes[role] = ""
        at = self._time(record.get("timestamp"))
        return _speech(name, role, texts(content, _TEXT_BLOCKS), at, position)

    def _from_before_events(self, record: Record, position: Position) -> Found:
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
            return _speech(None, record["role"], written, at, position)
        return []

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


def _speech(name: str | None, role: Role, written: list[str], at: datetime, position: Position) -> Found:
    notes = position.notes
    text = "\n\n".join(filter(None, map(words.own_words if role == "user" else str.strip, written)))
    # Codex numbers the messages of an older file when it converts one, and they must stay the same messages.
    if name is None or _NUMBERED_ID.fullmatch(name):
        name = digest(role, at.isoformat(), *written)[:16]
    if role == "user":
        position.edited = []
        rewinds.remember(position, str(position.newlines), str(position.newlines + 1))
        notes.pop("heartbeat", None)
        if words.is_automation(text):
            notes.update({"heartbeat": ""} if text.startswith("<") else {})
            text = ""
        elif plan := words.plan_in(text):
            return [replace(_utterance(name, "assistant", plan, at, position), is_addition=True)]
    elif "heartbeat" in notes:
        text = words.notice_in(text)
    return [_utterance(name, role, text, at, position)] if text else []


def _utterance(name: str, role: Role, text: str, at: datetime, position: Position) -> Utterance:
    if "session" not in position.notes:
        raise unknown_shape()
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


def _rolled_back(turns: object, position: Position) -> Found:
    lines = list(position.prompts.values())[-turns:] if isinstance(turns, int) and turns > 0 else []
    return [rewinds.take_back(position, int(lines[0]))] if lines else []
