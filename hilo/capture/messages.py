"""The log of what people and agents said."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

from hilo.home.database import Database

Role = Literal["user", "assistant"]

_WAITING = "agent = ? AND state IN ('pending', 'frozen')"


@dataclass(frozen=True)
class Message:
    """One stored message. `id` is the host's own; `seq` is unique in the node."""

    seq: int
    id: str
    conversation: str
    role: Role
    text: str
    at: datetime
    workspace: str | None = None
    user: str | None = None
    covered_chars: int = 0
    harness: str = "jsonl"

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        return cls(
            seq=row["seq"],
            id=row["id"],
            conversation=row["conversation"],
            role=row["role"],
            text=row["text"],
            at=datetime.fromisoformat(row["at"]),
            workspace=row["workspace"],
            user=row["user"],
            covered_chars=row["covered_chars"],
            harness=row["harness"],
        )


def pending_count(db: Database, agent_name: str) -> int:
    """How many messages no finished run has covered yet, those frozen into an unfinished run included."""
    return int(db.execute(f"SELECT count(*) FROM messages WHERE {_WAITING}", (agent_name,)).fetchone()[0])
