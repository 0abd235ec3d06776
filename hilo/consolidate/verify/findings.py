"""What the verifier checks, and what it finds."""

from dataclasses import dataclass
from enum import StrEnum

CHECKS = {
    "receipt": "the receipt is for this batch",
    "paths": "every path stays inside the notes' folder",
    "scopes": "no line strays into another scope",
    "projects": "no line strays from its project",
    "notes": "listed notes exist, and changed notes are listed",
    "handovers": "every conversation has a handover of a usable size",
    "credentials": "no credential in new text",
    "loss": "no undeclared loss of lines",
    "claims": "every claim's quote and text are real",
    "details": "numbers, paths and names come from the batch or the notes",
    "contents": "the contents page is small and its links work",
}


class Level(StrEnum):
    WARNING = "warning"
    STOP = "stop"


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    detail: str


def stop(check: str, detail: str) -> Finding:
    return Finding(check, Level.STOP, detail)


def warning(check: str, detail: str) -> Finding:
    return Finding(check, Level.WARNING, detail)
