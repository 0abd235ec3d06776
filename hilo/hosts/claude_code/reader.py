"""Claude Code's session files, from 1.x on."""

from collections.abc import Collection, Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.capture.reader import Chunk, Discovery
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.lines import follow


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
        # Most captures find nothing new, and need not compile the patterns for words and steps.
        from hilo.hosts.claude_code.session import Session

        return follow(transcript, position, Session(transcript, self._zone).parse)
