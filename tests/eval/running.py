"""Living through the nights: a day's talk, then one consolidation."""

import json
from datetime import UTC, datetime, timedelta

from hilo.actions.agents.home_setup import init_home
from hilo.actions.agents.roster import add_agent
from hilo.actions.agents.settings import set_agent_settings
from hilo.actions.conversations.sources import add_source
from hilo.actions.runs.consolidate import SUCCESSES, consolidate
from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from tests.eval.nights import CHATTER, CREDENTIAL, FACTS, NIGHTS
from tests.eval.scoring import score
from tests.support.credentials import fake_api_key

FIRST_DAY = datetime(2026, 3, 9, 9, tzinfo=UTC)


def new_agent(folder, name, settings):
    init_home(home := Home.locate(folder / name))
    add_agent(home, name)
    set_agent_settings(home, [name], {"timezone": "UTC", **settings})
    return Agent.load(home, name)


def evaluate(folder, settings):
    """The transcripts lie beside the home and not in it, since they hold the credential."""
    agent, transcripts, credential = new_agent(folder, "scout", settings), folder / "transcripts", fake_api_key()
    transcripts.mkdir()
    add_source(agent, "jsonl", transcripts, since="all")
    for day, conversations in enumerate(NIGHTS):
        records = "".join(f"{json.dumps(record)}\n" for record in _records(day, conversations))
        (transcripts / f"day-{day + 1}.jsonl").write_text(records.replace(CREDENTIAL, credential))
        result = consolidate(agent)
        if result.outcome not in SUCCESSES:
            raise HiloError(
                f"Night {day + 1} ended as {result.outcome}, so there is no score.", " ".join(result.errors)
            )
    return score(agent, FACTS, CHATTER, credential)


def _records(day, conversations):
    for place, (conversation, texts) in enumerate(conversations.items()):
        for turn, text in enumerate(texts):
            yield {
                "conversation": conversation,
                "id": f"{day}-{place}-{turn}",
                "role": "assistant" if turn % 2 else "user",
                "text": text,
                "at": (FIRST_DAY + timedelta(days=day, hours=4 * place, minutes=turn)).isoformat(),
            }
