"""Cursor's agent transcripts. They have no ids, no folder and no results, and a time only in the prompts."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.capture.reader import Chunk, Discovery, Utterance
from hilo.capture.readers import calls
from hilo.capture.readers.calls import Kept
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.injected import inside, without_memory
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, UnknownRecordError, as_record, blocks, inner, string, texts
from hilo.capture.readers.rewrites import follow_rewritten
from hilo.capture.steps import making
from hilo.capture.storable import digest
from hilo.hosts.cursor.prompts import typed_in
from hilo.hosts.cursor.workspace import possible_folders

_NOT_CHATS = ("subagents", "agent-tools", "assets", "canvases", "mcps", "terminals", "uploads", "node_modules")
_EDITORS = ("Write", "StrReplace", "Edit", "MultiEdit", "Delete", "EditNotebook")
_PLACEHOLDER = re.compile(r"^(?:\[REDACTED\]|\[Oversize transcript blob omitted: [^\]\n]*\])$", re.MULTILINE)
_ADDED = re.compile(r"\s*(?:\[Image\]|\[File[^\]\n]*\]|<(?!user_query>)([\w-]+)[^<>]*>.*?</\1>)", re.DOTALL)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIMESTAMP = re.compile(
    r"<timestamp>(?:\w+, )?([a-z]{3})\w* (\d\d?), (\d{4}),? (?:at )?(\d\d?):(\d\d)(?::\d\d)?\s?([AP]M)?"
    r"(?: \((UTC|GMT)(?:([+-])(\d\d?)(?::?(\d\d))?)?\))?",
    re.IGNORECASE,
)


class CursorReader:
    version = 1
    # Ids are made from the words and the time, so a duplicated chat has the same ones.
    ids_are_unique = False

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        projects = root / "projects"
        return find_files(projects if projects.is_dir() else root, only, lambda it: it.endswith(".jsonl"), _NOT_CHATS)

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        folders = possible_folders(file := Path(transcript))
        if len(folders) > 1:
            # A guess could file the chat under the wrong project, or store one that is excluded.
            doubt = f"{transcript} may belong to {' or to '.join(folders)}. It is read once it names a file there."
            return iter([Chunk([], position, [doubt], finished=True)])
        return follow_rewritten(transcript, position, _Chat(file, next(iter(folders), None), self._zone).parse)


class _Chat:
    def __init__(self, file: Path, folder: str | None, zone: ZoneInfo) -> None:
        self._name, self._folder, self._zone = file.stem, folder, zone
        self._changed_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)

    def parse(self, record: Record, position: Position) -> list[Utterance]:
        position.session_folder = self._folder
        if record.get("type") == "turn_ended" or record.get("role") in ("system", "tool"):
            return []
        if record.get("role") not in ("user", "assistant"):
            raise UnknownRecordError
        content = inner(record, "message").get("content")
        text = "\n\n".join(texts(content))
        if record["role"] == "user":
            kept = self._prompt(text, position)
        else:
            reply = _PLACEHOLDER.sub("", text).strip()
            steps = [it for call in blocks(content, "tool_use") for it in _steps(call, position)]
            kept = [Kept("assistant", reply), *steps] if reply else steps
        return [self._utterance(it, position) for it in kept]

    def _prompt(self, text: str, position: Position) -> list[Kept]:
        """Note the turn that the prompt begins. Its messages are named after it, so no rewrite renames them."""
        notes, (added, rest) = position.notes, _split(text)
        if "<user_query>" in rest:
            added += rest.partition("<user_query>")[0]
            notes["has_tags"], rest = "yes", inside("user_query", rest)
        elif "has_tags" in notes or rest.startswith("<"):
            rest = ""  # where the owner's words have their tag, others are Cursor's own
        words, at = typed_in(without_memory(rest)), _time_in(added, self._zone)
        if at and notes.get("at") != clock.stamp(at):
            notes["at"], notes["prompts"] = clock.stamp(at), "0"
        notes["prompts"] = str(int(notes.get("prompts", 0)) + 1)
        notes["turn"], notes["said"] = digest(notes.get("at", self._name), notes["prompts"], words), "0"
        position.edited = []
        return [Kept("user", words)] if words else []

    def _utterance(self, it: Kept, position: Position) -> Utterance:
        notes = position.notes
        notes["said"] = str(int(notes.get("said", 0)) + 1)
        return Utterance(
            id=digest(notes.get("turn", self._name), notes["said"], it.text)[:16],
            conversation=self._name,
            role=it.role,
            text=it.text,
            at=datetime.fromisoformat(notes["at"]) if "at" in notes else self._changed_at,
            folder=self._folder,
            line=position.newlines + 1,
        )


def _split(prompt: str) -> tuple[str, str]:
    """The blocks that Cursor has put first, and the rest. An attached file in those may hold any tag."""
    end = 0
    while block := _ADDED.match(prompt, end):
        end = block.end()
    return prompt[:end], prompt[end:].strip()


def _steps(call: Record, position: Position) -> list[Kept]:
    tool, given = call.get("name"), call.get("input")
    arguments = as_record(given)
    if tool == "Shell":
        command, purpose = string(arguments, "command") or "", string(arguments, "description") or ""
        return calls.of_command(making.of_command(command, "ran", purpose=purpose), position)
    if tool == "ApplyPatch":
        patch = string(arguments, "patch") or (given if isinstance(given, str) else "")
        return calls.of_edit(making.patched_paths(patch), position)
    paths = (string(arguments, key) for key in ("path", "file_path", "target_notebook"))
    return calls.of_edit(filter(None, paths), position) if tool in _EDITORS else []


def _time_in(text: str, zone: ZoneInfo) -> datetime | None:
    """The time in a tag such as `<timestamp>Sunday, Jul 26, 2026, 1:06 PM (UTC+3)</timestamp>`."""
    if not (found := _TIMESTAMP.search(text)):
        return None
    month, day, year, hour, minute, half, has_zone, sign, hours, minutes = found.groups("")
    hour_of_day = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1)
    with suppress(ValueError, OverflowError):
        date = int(year), _MONTHS.index(month.lower()) + 1, int(day)
        return datetime(*date, hour_of_day, int(minute), tzinfo=timezone(offset) if has_zone else zone).astimezone(UTC)
    return None
