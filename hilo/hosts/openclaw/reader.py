"""OpenClaw's transcripts: each agent's SQLite store, and the JSON lines of older releases."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Chunk, Discovery
from hilo.capture.readers.calls import OpenCalls
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.host_database import HostDatabase, changed_databases, database_mark
from hilo.capture.readers.lines import Found, Position, follow, record_at
from hilo.capture.readers.records import Record, inner, string
from hilo.capture.readers.rows import follow_rows
from hilo.hosts.openclaw.events import parse_event
from hilo.hosts.openclaw.store import Store, session_keys
from hilo.hosts.openclaw.tools import calls_in

_STORE = "openclaw-agent.sqlite"
_SESSION_FILE = re.compile(r"(?!.*\.(trajectory|checkpoint|acp-stream)\.).+\.jsonl(\.(reset|deleted)\..+(?<!\.tmp))?")


class OpenClawReader:
    version = 2
    # Not the host's ids, which are short in older files and change in a rewrite: `parse_event` makes its own.
    ids_are_unique = True

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self._keys = cache(_keys_of_files)

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        agents = root / "agents"
        found = find_files(
            agents if agents.is_dir() else root,
            changed_databases(only),
            lambda name: name == _STORE or bool(_SESSION_FILE.fullmatch(name)),
            skipped_folders=("codex-home", "node_modules", "qmd", "workspace", "logs", "cron"),
        )
        found.fingerprints.update(
            {path: database_mark(path) for path in found.fingerprints if path.endswith(".sqlite")}
        )
        return found

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        if transcript.endswith(".sqlite"):
            return follow_rows(transcript, position, lambda db, place: Store(db, place, self._zone).walk())
        file, open_calls = Path(transcript), OpenCalls(partial(record_at, transcript), calls_in)

        def parse(event: Record, at: Position) -> Found:
            if "key" not in at.notes:
                keys, name = self._keys(file.parent), file.name.partition(".jsonl")[0]
                session = (event.get("type") == "session" and string(event, "id")) or name
                at.notes["key"] = keys.get(session) or keys.get(name) or session
            return parse_event(event, at, self._zone, open_calls)

        return follow(transcript, position, parse)


def _keys_of_files(folder: Path) -> dict[str, str]:
    """Session keys by session id. A file that neither index names is a conversation of its own."""
    keys = {}
    with suppress(OSError, ValueError):
        index = json.loads((folder / "sessions.json").read_bytes())
        for key in index if isinstance(index, dict) else ():
            keys[string(inner(index, key), "sessionId") or ""] = key
    # Whatever is wrong with the store is reported when it is read itself.
    with suppress(OSError, sqlite3.Error), closing(HostDatabase(str(folder.parent / "agent" / _STORE))) as db:
        keys |= session_keys(db)
    return keys
