"""Reading what was spent. Failed and retried calls count like any other."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from sqlite3 import Row

from hilo import clock
from hilo.home.database import Database


@dataclass(frozen=True)
class Spend:
    calls: int
    failed_calls: int
    input: int
    output: int
    cached: int
    tokens: int
    # None if any of the calls went to a model with no known price.
    dollars: float | None


def of_run(db: Database, run: str) -> Spend:
    return _sum(db.execute("SELECT * FROM model_calls WHERE run = ?", (run,)))


def of_batch(db: Database, run: str, batch: str) -> Spend:
    return _sum(db.execute("SELECT * FROM model_calls WHERE run = ? AND batch = ?", (run, batch)))


def of_agent(db: Database, agent: str, since: datetime) -> Spend:
    period = clock.stamp(since), clock.horizon()
    return _sum(db.execute("SELECT * FROM model_calls WHERE at >= ? AND at < ? AND agent = ?", (*period, agent)))


def by_day(db: Database, since: datetime, zone: tzinfo) -> dict[tuple[date, str], Spend]:
    """Spending by day and agent, oldest first."""
    calls = defaultdict(list)
    for call in db.execute("SELECT * FROM model_calls WHERE at >= ?", (clock.stamp(since),)):
        calls[datetime.fromisoformat(call["at"]).astimezone(zone).date(), call["agent"]].append(call)
    return {key: _sum(calls[key]) for key in sorted(calls)}


def _sum(rows: Iterable[Row]) -> Spend:
    calls = list(rows)
    costs = [call["dollars"] for call in calls]
    return Spend(
        calls=len(calls),
        failed_calls=sum(call["state"] == "failed" for call in calls),
        input=sum(call["input"] for call in calls),
        output=sum(call["output"] for call in calls),
        cached=sum(call["cache_read"] + call["cache_write"] for call in calls),
        tokens=sum(call["tokens"] for call in calls),
        dollars=None if None in costs else round(sum(costs, 0.0), 6),
    )
