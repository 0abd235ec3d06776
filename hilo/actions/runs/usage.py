"""Tokens and estimated cost, by agent and day."""

from dataclasses import asdict, dataclass
from datetime import date

from hilo.consolidate.cost import spending
from hilo.consolidate.cost.meter import midnight
from hilo.consolidate.cost.spending import Spend
from hilo.home import database
from hilo.home.layout import Home
from hilo.home.settings import node_settings


@dataclass(frozen=True)
class DayOfAgent(Spend):
    day: date
    agent: str


@dataclass(frozen=True)
class Usage:
    timezone: str
    node_daily_tokens: int
    days: list[DayOfAgent]
    tokens: int
    dollars: float | None


def usage(home: Home, days: int, agent: str | None = None) -> Usage:
    """Usage over the last `days`, in the node's timezone. Agents that were removed still show."""
    node = node_settings(home)
    with database.connect(home) as db:
        spent = spending.by_day(db, midnight(node.zone, 1 - days), node.zone)
    rows = [DayOfAgent(**asdict(it), day=day, agent=name) for (day, name), it in spent.items() if agent in (None, name)]
    if agent and not rows:
        home.agent_folder(agent)
    costs = [row.dollars for row in rows if row.dollars is not None]
    dollars = round(sum(costs, 0.0), 6) if len(costs) == len(rows) else None
    return Usage(node.timezone, node.daily_tokens, rows, sum(row.tokens for row in rows), dollars)
