"""The findings that the owner has dismissed, and those that a weekly run has judged. Only their ids are kept."""

from collections.abc import Iterable

from hilo.home.database import Database, transaction

DISMISSED, JUDGED = "dismissed", "judged"


def marked(db: Database, agent: str, mark: str) -> set[str]:
    return {it for (it,) in db.execute("SELECT finding FROM review_marks WHERE agent = ? AND mark = ?", (agent, mark))}


def add(db: Database, agent: str, mark: str, findings: Iterable[str]) -> None:
    with transaction(db):
        db.executemany("INSERT OR IGNORE INTO review_marks VALUES (?, ?, ?)", ((agent, mark, it) for it in findings))


def remove(db: Database, agent: str, mark: str, findings: Iterable[str]) -> None:
    rows = ((agent, mark, it) for it in findings)
    with transaction(db):
        db.executemany("DELETE FROM review_marks WHERE agent = ? AND mark = ? AND finding = ?", rows)


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM review_marks WHERE agent = ?", (agent,))
