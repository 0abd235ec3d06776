"""What capture asks of the reader for a host's transcripts."""

from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol

from hilo.capture.messages import Role


# Not frozen, which would make each one five times as slow to build.
@dataclass(slots=True)
class Utterance:
    """Something said, as the host wrote it down: not yet selected, redacted or known to be new."""

    id: str
    conversation: str
    role: Role
    text: str
    at: datetime
    # Where the session started (or the host's name for its workspace), and where it was when this was said.
    folder: str | None = None
    current_folder: str | None = None
    user: str | None = None
    line: int = 0
    # The URL of the git remote, where the host records it.
    remote: str | None = None
    # Of a kind that readers of version 1 passed over, such as a step.
    is_addition: bool = False
    # The host has taken the message back, so it must not be stored, or stay stored.
    is_withdrawn: bool = False
    # The message may have been withdrawn by mistake, and stands after all.
    is_restored: bool = False


@dataclass(frozen=True)
class Rewind:
    """Lines that the host has taken back. They lie in the transcript being read, unless another is named."""

    lines: Container[int]
    transcript: str | None = None
    # The lines only seemed to be taken back. They stand, whatever an earlier capture made of them.
    is_mistaken: bool = False


@dataclass(frozen=True)
class Chunk:
    """A bounded stretch of one transcript, and the position that follows it."""

    utterances: list[Utterance]
    position: str | None
    warnings: list[str] = field(default_factory=list)
    # What is wrong with the transcript as a whole. It is reported until a later chunk has no problem.
    problem: str | None = None
    # True if nothing more can be read until the transcript's fingerprint changes.
    finished: bool = False
    rewinds: list[Rewind] = field(default_factory=list)
    # By conversation, where the host gives titles.
    titles: dict[str, str] = field(default_factory=dict)
    # How much of the transcript has been read, from 0 to 1, where one can be huge.
    share_read: float = 0


@dataclass(frozen=True)
class Discovery:
    """The transcripts found, each with a fingerprint that changes when it does, and what kept others hidden."""

    fingerprints: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # The rough size in bytes and the time of the last change, in Unix seconds, of each transcript that is not a file.
    measures: dict[str, tuple[int, float]] = field(default_factory=dict)


class Reader(Protocol):
    """Transcript names, fingerprints and positions are the reader's own. Capture stores them and hands them back."""

    # Raise the version when the reader learns a new shape: every transcript is then read again from its start.
    version: int
    # False if the host may use one id in several conversations.
    ids_are_unique: bool

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        """The transcripts at `root`; with `only`, those that a change to these paths could concern."""

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        """What follows `position`, in at least one chunk. Raises OSError if the transcript cannot be read."""
