"""A batch, and the XML that a model sees of it."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby

from hilo.consolidate.handovers import Handover
from hilo.consolidate.shown.abridged import abridged, is_aside
from hilo.memory.projects.catalog import Project
from hilo.rules.statements import MAX_STATEMENT_CHARS, typed_words
from hilo.text.lines import printable

MAX_CONVERSATIONS = 12
# A longer id is replaced by a number.
LABEL_CHARS = 12
CONTINUES = ' continues="true"'


@dataclass(frozen=True)
class Part:
    """A message, or one numbered piece of a long one."""

    seq: int
    id: str
    role: str
    at: datetime
    text: str
    number: int | None = None
    # The tree that the prompt hook judged the message to belong in.
    scope: str | None = None
    project: Project | None = None
    # The short id that a model sees. Steps that follow each other share one, and so do the agent's remarks.
    label: str = ""
    # Whether the agent went on working after it, in the same turn.
    is_midway: bool = False
    # Whether the host named a sender whom the settings do not give as the owner.
    is_anothers: bool = False

    @cached_property
    def shown(self) -> str:
        """A piece of a message is not shortened, since its middle may look like a paste and be none."""
        if self.number:
            return self.text
        return "" if self.is_midway and is_aside(self.text) else abridged(self.role, self.text)

    @property
    def own_words(self) -> str:
        """Of a message split over batches, only the first and last paragraphs are surely outside any paste."""
        if self.number is None:
            return self.text
        if self.number == 1:
            ends = [self.text.lstrip().partition(gap)[0] for gap in ("\n\n", "\n")]
        else:
            # A piece that is not the last was cut after a space or a line end.
            ends = [] if self.text[-1:].isspace() else [self.text.rpartition(gap)[2] for gap in ("\n\n", "\n")]
        return next((words for words in ends if len(words) <= MAX_STATEMENT_CHARS), "")

    @cached_property
    def typed(self) -> str:
        """What the owner plainly typed, which alone can make a standing rule."""
        return typed_words(self.own_words) if self.role == "user" and not self.is_anothers else ""

    def xml(self, text: str, usual: Project | None = None, *, timed: bool = True, zoned: bool = False) -> str:
        """`usual` is the conversation's project, which a message names only if its own differs."""
        at = (self.at if zoned else self.at.replace(tzinfo=None)).isoformat(timespec="minutes")
        more = f' at="{at}"' if timed else ""
        more += f' part="{self.number}"' if self.number else ""
        more += f' scope="{self.scope}"' if self.scope else ""
        more += _project_attribute(self.project) if self.project != usual else ""
        return f'<message id="{_quoted(self.label or self.id)}" role="{self.role}"{more}>{escape(text)}</message>\n'


@dataclass(frozen=True)
class Conversation:
    id: str
    workspace: str | None
    handover: str
    parts: tuple[Part, ...]
    # Whether more of its talk waits for a later batch.
    continues: bool = False

    @property
    def project(self) -> Project | None:
        """Where the conversation stands now, since a session can move from one project to another."""
        return self.parts[-1].project if self.parts else None

    def xml(self) -> str:
        """The owner's messages have a time, and the agent's only on another day than the message before.

        The first time names its zone.
        """
        folder = f' workspace="{_quoted(self.workspace)}"' if self.workspace else ""
        place = _project_attribute(self.project) if self.project else folder
        lines = [f'<conversation id="{_quoted(self.id)}"{place}{CONTINUES if self.continues else ""}>\n']
        if self.handover:
            lines.append(f"<handover>{escape(self.handover)}</handover>\n")
        day = None
        for part, text in self._shown():
            lines.append(
                part.xml(text, self.project, timed=part.role == "user" or part.at.date() != day, zoned=not day)
            )
            day = part.at.date()
        return "".join([*lines, "</conversation>\n"])

    def _shown(self) -> Iterator[tuple[Part, str]]:
        """Parts that share a label are one message. Narration shows only if it is the last thing said."""
        last = self.parts[-1] if self.parts else None
        kept = (part for part in self.parts if part.shown or part is last)
        for _, run in groupby(kept, key=lambda part: (part.label or id(part), part.number)):
            first, *rest = run
            yield first, "\n".join(part.shown or part.text for part in (first, *rest))


@dataclass(frozen=True)
class Batch:
    id: str
    conversations: tuple[Conversation, ...]
    # The open handovers of other conversations, which the receipt may close.
    open_elsewhere: tuple[Handover, ...] = ()

    @property
    def parts(self) -> list[Part]:
        """Every part in time order, whatever its conversation."""
        parts = (part for conversation in self.conversations for part in conversation.parts)
        return sorted(parts, key=lambda part: (part.at.timestamp(), part.seq))

    @property
    def projects(self) -> list[Project]:
        return list(dict.fromkeys(part.project for part in self.parts if part.project))

    def xml(self) -> str:
        return f'<batch id="{self.id}">\n{"".join(conversation.xml() for conversation in self.conversations)}</batch>'


def escape(text: str) -> str:
    return html.escape(printable(text), quote=False)


def _project_attribute(project: Project | None) -> str:
    return f' project="{_quoted(project.name if project else "")}"'


def _quoted(value: str) -> str:
    return escape(value).replace('"', "&quot;").replace("\n", "&#10;")
