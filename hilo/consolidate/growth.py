"""The size of an agent's notes, one figure a day, recorded at each start of consolidation."""

from dataclasses import dataclass
from datetime import date

from hilo.home.database import Database


@dataclass(frozen=True)
class Size:
    day: date
    notes: int
    lessons: int
    links: int


def record(db: Database, agent: str, size: Size) -> None:
    row = (agent, str(size.day), size.notes, size.lessons, size.links)
    db.execute("INSERT OR REPLACE INTO figures VALUES (?, ?, ?, ?, ?)", row)


def after(db: Database, agent: str, day: date) -> list[Size]:
    rows = db.execute("SELECT * FROM figures WHERE agent = ? AND day > ? ORDER BY day", (agent, str(day)))
    return [Size(date.fromisoformat(row["day"]), row["notes"], row["lessons"], row["links"]) for row in rows]


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM figures WHERE agent = ?", (agent,))
