"""The figures behind the console's charts."""

from dataclasses import replace
from datetime import date, timedelta

from hilo import clock
from hilo.consolidate.cost import spending
from hilo.consolidate.cost.meter import midnight
from hilo.consolidate.growth import Size, after
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memos, revisions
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
    """The size of the notes by day, oldest first: as recorded when consolidation started, and last as it is now."""
    today = clock.now().astimezone(agent.settings.zone).date()
    with database.connect(agent.home) as db:
        now = memos.kept(agent.tree, "size", lambda: _size_now(db, agent))
        earlier = [it for it in after(db, agent.name, today - timedelta(days)) if it.day < today]
    return [*earlier, replace(now, day=today)]


def _size_now(db: Database, agent: Agent) -> Size:
    revisions.note_hand_edits(agent.home, db, agent.tree)
    return measure(db, agent)


def daily_tokens(agent: Agent, days: int) -> dict[date, int]:
    """Tokens spent on each day, today last. Days are in the agent's timezone, like its cap."""
    zone = agent.settings.zone
    with database.connect(agent.home) as db:
        spent = spending.by_day(db, midnight(zone, 1 - days), zone)
    every = (midnight(zone, offset).date() for offset in range(1 - days, 1))
    return {day: spent[day, agent.name].tokens if (day, agent.name) in spent else 0 for day in every}
