"""The figures behind the console's charts."""

from datetime import date, timedelta

from hilo import clock
from hilo.consolidate import runs
from hilo.consolidate.cost import spending
from hilo.consolidate.cost.meter import midnight
from hilo.consolidate.growth import Size, after
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.history import ledger
from hilo.memory.links import Resolver
from hilo.memory.paths import is_contents_page
from hilo.memory.projects.catalog import Projects
from hilo.memory.tree import PROFILE
from hilo.recall import lessons
from hilo.text.lines import plain


def measure(db: Database, agent: Agent) -> Size:
    """Today's size of the notes. It is read from history, so hand edits must have been recorded first."""
    notes = ledger.known_notes(db, agent.tree)
    resolver = Resolver(agent.tree, notes)
    return Size(
        day=clock.now().astimezone(agent.settings.zone).date(),
        notes=sum(not is_contents_page(path) and not path.endswith(PROFILE) for path in notes),
        lessons=lessons.count_in(agent.tree, Projects.load(db)),
        links=sum(len(resolver.linked(path, plain(text))) for path, text in notes.items()),
    )


def growth(agent: Agent, days: int) -> list[Size]:
    """The size of the notes by day, oldest first. A day on which consolidation did not start has no figure."""
    since = clock.now().astimezone(agent.settings.zone).date() - timedelta(days)
    with database.connect(agent.home) as db:
        return after(db, agent.name, since)


def daily_tokens(agent: Agent, days: int) -> dict[date, int]:
    """Tokens spent on each day, today last. Days are in the agent's timezone, like its cap."""
    zone = agent.settings.zone
    with database.connect(agent.home) as db:
        spent = spending.by_day(db, midnight(zone, 1 - days), zone)
    every = (midnight(zone, offset).date() for offset in range(1 - days, 1))
    return {day: spent[day, agent.name].tokens if (day, agent.name) in spent else 0 for day in every}


def last_night(agent: Agent) -> tuple[runs.Run | None, bool]:
    """The newest nightly run, and whether it was undone."""
    with database.connect(agent.home) as db:
        run = runs.latest(db, agent.name, [runs.NIGHTLY])
        return run, run is not None and runs.is_undone(db, run.id)
