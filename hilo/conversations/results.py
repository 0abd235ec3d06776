"""What a search of conversations returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from hilo.conversations.citations import cite
from hilo.search.results import Mode


@dataclass(frozen=True)
class ConversationHit:
    conversation: str
    message_id: str  # the host's own
    role: str  # user, assistant, or tool for a step
    at: str  # ISO 8601, in the agent's timezone
    project: str | None
    host: str
    text: str  # the parts of the message that bear on the query
    score: float  # orders the hits of one search; the messages of one exchange share it
    seq: int

    @property
    def citation(self) -> str:
        return cite(self.seq)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"citation": self.citation}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{it.name: data[it.name] for it in fields(cls)})


@dataclass(frozen=True)
class Excerpts:
    """The best exchange comes first, with its messages in the order in which they were said."""

    hits: list[ConversationHit] = field(default_factory=list)
    notice: str | None = None
    mode: Mode = "keyword"
