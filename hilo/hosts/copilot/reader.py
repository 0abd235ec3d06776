"""Copilot CLI's `events.jsonl`, one for each session."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers.calls import Kept, OpenCalls
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.injected import without_memory
from hilo.capture.readers.lines import Position, record_at
from hilo.capture.readers.records import Record, UnknownRecordError, inner, string, unknown_shape
from hilo.capture.readers.rewrites import REWOUND_AT, follow_rewritten
from hilo.capture.readers.times import moment
from hilo.hosts.copilot import tools

# In a session's folder. The agent may put JSON lines of its own there.
_NOT_TRANSCRIPTS = ("files", "checkpoints", "research", "rewind-snapshots")


class CopilotReader:
    version = 1
    # A rewind in a fork must leave the session that it was copied from alone.
    ids_are_unique = False

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        sessions = root / "session-state"
        return find_files(
            sessions if sessions.is_dir() else root, only, lambda name: name.endswith(".jsonl"), _NOT_TRANSCRIPTS
        )

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        return follow_rewritten(transcript, position, _Session(transcript, self._zone).parse)


class _Session:
    def __init__(self, transcript: str, zone: ZoneInfo) -> None:
        file = Path(transcript)
        self._name, self._zone = file.parent.name if file.stem == "events" else file.stem, zone
        self._calls = OpenCalls(partial(record_at, transcript), tools.calls_in)

    def parse(self, event: Record, position: Position) -> list[Utterance]:
        kind, data = string(event, "type") or "", inner(event, "data")
        if "data" not in event:
            raise UnknownRecordError
        if event.get("agentId") or data.get("parentToolCallId"):
            return []  # a subagent's
        if kind.startswith("session."):
            self._note(event, position)
        kept = _spoken(kind, data) or tools.kept_of(event, self._calls, position)
        if not kept:
            return []
        name, at = string(event, "id"), moment(event.get("timestamp"), self._zone)
        if not (name and at):
            raise unknown_shape()
        if kind == "user.message":
            position.edited = []
        return [
            Utterance(
                id=f"{name}:{place}" if place else name,
                conversation=position.notes.get("session", self._name),
                role=it.role,
                text=it.text,
                at=at,
                folder=position.session_folder,
                current_folder=position.notes.get("folder"),
                line=position.newlines + 1,
                remote=position.notes.get("remote"),
            )
            for place, it in enumerate(kept)
        ]

    def _note(self, event: Record, position: Position) -> None:
        data = inner(event, "data")
        if event["type"] == "session.start" and (session := string(data, "sessionId")):
            position.notes["session"] = session
        context = data if event["type"] == "session.context_changed" else inner(data, "context")
        if folder := string(context, "cwd"):
            position.notes["folder"] = folder
            if position.session_folder is None:
                position.session_folder = folder
                if context.get("hostType") == "github" and (repository := string(context, "repository")):
                    host = string(context, "repositoryHost") or "github.com"
                    position.notes["remote"] = f"https://{host}/{repository}"
        if data.get("infoType") == "rewind" and (at := moment(event.get("timestamp"), self._zone)):
            position.notes[REWOUND_AT] = clock.stamp(at)


def _spoken(kind: str, data: Record) -> list[Kept]:
    if kind == "session.task_complete":
        return [Kept("assistant", summary)] if (summary := (string(data, "summary") or "").strip()) else []
    if kind not in ("user.message", "assistant.message"):
        return []
    if not isinstance(text := data.get("content"), str):
        raise unknown_shape()
    if kind == "assistant.message":
        return [Kept("assistant", text.strip())] if text.strip() and data.get("phase") != "thinking" else []
    # Skills, schedules and other agents write in the owner's role too, and name themselves as the source.
    is_owners = data.get("source") in (None, "", "user") and not data.get("isAutopilotContinuation")
    return [Kept("user", words)] if is_owners and (words := without_memory(text)) else []
