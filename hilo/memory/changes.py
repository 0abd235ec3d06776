"""What a revision is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

HAND_EDIT = "hand"
ADOPTION = "adoption"
TEMPLATE = "template"
UNDO = "undo"
FORGET = "forget"
UNFORGET = "unforget"
PURGE = "purge"
REWIND = "rewind"
CLASSIFY = "classify"
PROJECT = "project"
# The authors of a revision that remembers or revises: whoever asked for it.
OWNER = "owner"
AGENT = "agent"


@dataclass(frozen=True)
class Change:
    """One note before and after, as `kept_text` gives it. None means no file."""

    tree: str
    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class LineEvidence:
    """The verified evidence for one added line."""

    tree: str
    path: str
    line: str
    message: int
    role: str
    quote: str


@dataclass(frozen=True)
class Cell:
    """One value in the database that changes with the notes or not at all. `row` is the row's primary key.

    `history.cells` lists the tables that a cell may name.
    """

    table: str
    row: int | str
    column: str
    before: int | str
    after: int | str


@dataclass(frozen=True)
class Draft:
    """A revision that has not been recorded yet."""

    author: str
    summary: str
    changes: Sequence[Change]
    evidence: Sequence[LineEvidence] = ()
    cells: Sequence[Cell] = ()
    # The tree whose log shows the revision even if no note in that tree changes.
    owner: str | None = None
