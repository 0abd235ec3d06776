"""The conversations that the owner has taken off the record, which capture must not take in again."""

from dataclasses import dataclass

from hilo.home.database import Database


@dataclass(frozen=True)
class Removed:
    conversation: str
    at: str
    # What is said after this time is captured again. None keeps the conversation out for good.
    through: str | None = None

    def covers(self, at: str) -> bool:
        return self.through is None or at <= self.through


def add(db: Database, agent: str, removed: Removed) -> None:
    row = (agent, removed.conversation, removed.at, removed.through)
    db.execute("INSERT OR REPLACE INTO removed_conversations VALUES (?, ?, ?, ?)", row)


def of_agent(db: Database, agent: str) -> dict[str, Removed]:
    rows = db.execute("SELECT conversation, removed_at, through FROM removed_conversations WHERE agent = ?", (agent,))
    return {row[0]: Removed(*row) for row in rows}


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM removed_conversations WHERE agent = ?", (agent,))
