"""A newer Codex rewinds a thread by starting another file, which names the point where it leaves the earlier ones."""

import sys
from collections.abc import Iterator
from pathlib import Path

from hilo.capture.reader import Rewind
from hilo.capture.readers.lines import Position, follow
from hilo.capture.readers.records import Record, inner, string


def reverted_by(meta: Record, transcript: str) -> Iterator[Rewind]:
    """What the file that opens with this `session_meta` takes back from its thread's earlier files."""
    file, thread, cut = Path(transcript), string(meta, "id"), inner(meta, "history_base").get("end_ordinal_exclusive")
    if not (thread and isinstance(cut, int) and f"{thread}_" in file.name):
        return
    root = next((it for it in file.parents[:4] if it.name == "sessions"), file.parent)
    for other in root.rglob("rollout-*.jsonl*"):
        if thread in other.name and other.name < file.name and (line := _first_line_from(str(other), cut)):
            yield Rewind(range(line, sys.maxsize), str(other))


def _first_line_from(file: str, ordinal: int) -> int | None:
    lines = []

    def note(record: Record, position: Position) -> None:
        if isinstance(number := record.get("ordinal"), int) and number >= ordinal:
            lines.append(position.newlines + 1)

    for _ in follow(file, None, note):
        pass
    return min(lines, default=None)
