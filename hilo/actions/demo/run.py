"""The whole pipeline on a made-up week of transcripts, in a home of its own."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hilo.actions.agents.home_setup import init_home
from hilo.actions.agents.roster import add_agent
from hilo.actions.agents.settings import set_agent_settings
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.actions.notes.index import Progress
from hilo.actions.notes.search import search
from hilo.actions.notes.search_answer import SearchAnswer
from hilo.actions.runs.consolidate import SUCCESSES, Consolidation, consolidate
from hilo.capture.messages import last_conversation
from hilo.consolidate import handovers
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.view import View

AGENT = "scout"
WEEK = Path(__file__).with_name("week")
QUERIES = ("who is my accountant?", "which port is staging on?", "why did we pick this database?")
# No note answers this one. The conversations do.
PAST_ERROR = "how did we fix permission denied for schema public?"


@dataclass(frozen=True)
class Demo:
    home: Path | None  # None once it is deleted
    sessions: int
    messages: int
    consolidation: Consolidation
    notes: dict[str, str]
    last_handover: str
    searches: dict[str, SearchAnswer]
    past_error: SearchAnswer


def run_demo(connection: str, *, keep: bool = False, on_index: Progress | None = None) -> Demo:
    home = Home.locate(tempfile.mkdtemp(prefix="hilo-demo-"))
    kept = False
    try:
        demo = _run(home, connection, keep, on_index)
        kept = keep
        return demo
    finally:
        if not kept:
            shutil.rmtree(home.root)


def _run(home: Home, connection: str, keep: bool, on_index: Progress | None) -> Demo:
    init_home(home)
    add_agent(home, AGENT)
    # The week's dates must read the same in every timezone.
    set_agent_settings(home, [AGENT], {"connection": connection, "timezone": "UTC"})
    agent = Agent.load(home, AGENT)
    sessions = add_source(agent, "claude-code", WEEK, since="all").files
    messages = capture(agent).messages
    consolidation = consolidate(agent, on_index=on_index)
    is_saved = consolidation.outcome in SUCCESSES
    return Demo(
        home=home.root if keep else None,
        sessions=sessions,
        messages=messages,
        consolidation=consolidation,
        notes={path: agent.tree.read(path) or "" for path in consolidation.notes},
        last_handover=_last_handover(agent),
        searches={query: search(View(agent), query, "knowledge", limit=1) for query in QUERIES if is_saved},
        past_error=search(View(agent), PAST_ERROR, "conversations"),
    )


def _last_handover(agent: Agent) -> str:
    with database.connect(agent.home) as db:
        return handovers.latest_text(db, agent.name, last_conversation(db, agent.name))
