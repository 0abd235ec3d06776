"""On a joined computer: leaving the main node. The agents that it owns stay as they are."""

from contextlib import suppress

from hilo.actions.agents.home_setup import set_node_settings
from hilo.actions.agents.keys import remove_key, stored_keys
from hilo.actions.agents.roster import remove_agent
from hilo.capture.messages import pending_count
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import MAIN_NODE_TOKEN, Home
from hilo.home.main_node import certificate_file
from hilo.memory.agent import Agent


def unsent_by_client(home: Home) -> dict[str, int]:
    """Each agent that lives on the main node, with how many of its messages wait here."""
    unsent = {}
    with database.connect(home) as db:
        for name in home.agent_names():
            with suppress(HiloError):  # status names broken settings
                if Agent.load(home, name).settings.on_main_node:
                    unsent[name] = pending_count(db, name)
    return unsent


def leave(home: Home) -> None:
    for name in unsent_by_client(home):
        remove_agent(home, name)
    set_node_settings(home, {"main_node": ""})
    if MAIN_NODE_TOKEN in stored_keys(home):
        remove_key(home, MAIN_NODE_TOKEN)
    certificate_file(home).unlink(missing_ok=True)
