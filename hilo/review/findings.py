"""What a review finds, and the edits that would settle it."""

import datetime
import hashlib
from dataclasses import dataclass

from hilo.consolidate.handovers import Handover
from hilo.memory.projects.catalog import Project

CONFLICT, CONTRADICTION, GONE = "conflict", "contradiction", "gone"
STALE, HANDOVER, DUPLICATE, BROKEN_LINK = "stale", "handover", "duplicate", "broken_link"
# Each kind with its title. Those that mislead an agent most come first.
KINDS = {
    CONFLICT: "Conflict markers",
    CONTRADICTION: "Likely contradictions",
    GONE: "No longer in the repository",
    STALE: "Work in progress, weeks ago",
    HANDOVER: "Handovers open for weeks",
    DUPLICATE: "Near duplicates",
    BROKEN_LINK: "Broken links",
}
STALE_AFTER = datetime.timedelta(days=21)


@dataclass(frozen=True)
class Lines:
    """Whole lines of a note, counted from 1."""

    path: str
    start_line: int
    end_line: int
    text: str
    date: datetime.date | None = None


@dataclass(frozen=True)
class Remedy:
    """One way to settle a finding: `new` takes the place of `old`, and an empty one removes it."""

    name: str
    effect: str
    old: Lines
    new: str = ""


@dataclass(frozen=True)
class Finding:
    kind: str
    project: Project | None
    reason: str
    lines: tuple[Lines, ...] = ()
    # The usual one comes first.
    remedies: tuple[Remedy, ...] = ()
    # What tells two findings on the same lines apart, such as a link's target.
    subject: str = ""
    handover: Handover | None = None

    @property
    def id(self) -> str:
        """A digest of the notes' names and words, so it outlasts edits to other lines."""
        said = sorted(f"{it.path}\0{' '.join(it.text.split())}" for it in self.lines)
        return hashlib.sha256("\0".join([self.kind, self.subject, *said]).encode()).hexdigest()[:8]
