"""A batch, and the XML that a model sees of it."""

import html
from dataclasses import dataclass
from datetime import datetime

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

    def xml(self) -> str:
        part = f' part="{self.number}"' if self.number else ""
        part += f' scope="{self.scope}"' if self.scope else ""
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
        opening = f'  <conversation id="{_quoted(self.id)}" workspace="{_quoted(self.workspace or "")}">\n'
        return f"{opening}{handover}{''.join(part.xml() for part in self.parts)}  </conversation>\n"


@dataclass(frozen=True)
class Batch:
    id: str
    conversations: tuple[Conversation, ...]

    @property
    def parts(self) -> list[Part]:
        """Every part in time order, whatever its conversation."""
        parts = (part for conversation in self.conversations for part in conversation.parts)
        return sorted(parts, key=lambda part: (part.at.timestamp(), part.seq))

    def xml(self) -> str:
        return f'<batch id="{self.id}">\n{"".join(conversation.xml() for conversation in self.conversations)}</batch>'


def escape(text: str) -> str:
    return html.escape(printable(text), quote=False)


def _quoted(value: str) -> str:
    return escape(value).replace('"', "&quot;").replace("\n", "&#10;")
