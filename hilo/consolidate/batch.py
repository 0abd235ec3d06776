"""A batch, and the XML that a model sees of it."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from hilo.memory.projects.catalog import Project
from hilo.text.lines import printable

MAX_CONVERSATIONS = 12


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

    def xml(self, usual: Project | None = None) -> str:
        """`usual` is the conversation's project, which a message names only if its own differs."""
        if self.role == "tool":
            return f'    <message id="{self.id}" role="tool">{escape(self.text)}</message>\n'
        part = f' part="{self.number}"' if self.number else ""
        part += f' scope="{self.scope}"' if self.scope else ""
        part += _project_attribute(self.project) if self.project != usual else ""
        at = self.at.isoformat(timespec="minutes")
        return (
            f'    <message id="{_quoted(self.id)}" role="{self.role}" at="{at}"{part}>{escape(self.text)}</message>\n'
        )


@dataclass(frozen=True)
class Conversation:
    id: str
    workspace: str | None
    handover: str
    parts: tuple[Part, ...]

    @property
    def project(self) -> Project | None:
        """Where the conversation stands now, since a session can move from one project to another."""
        return self.parts[-1].project if self.parts else None

    def xml(self) -> str:
        handover = f"    <handover>{escape(self.handover)}</handover>\n" if self.handover else ""
        place = f'workspace="{_quoted(self.workspace or "")}"{_project_attribute(self.project) if self.project else ""}'
        messages = "".join(part.xml(self.project) for part in self._with_steps_joined())
        return f'  <conversation id="{_quoted(self.id)}" {place}>\n{handover}{messages}  </conversation>\n'

    def _with_steps_joined(self) -> Iterator[Part]:
        """Steps that follow each other share an id, and are shown as one message."""
        for _, run in groupby(self.parts, key=lambda part: part.id if part.role == "tool" else id(part)):
            first, *rest = run
            yield replace(first, text="\n".join(part.text for part in (first, *rest)))


@dataclass(frozen=True)
class Batch:
    id: str
    conversations: tuple[Conversation, ...]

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
