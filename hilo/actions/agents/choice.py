"""Which agent a command means."""

import os
from contextlib import suppress
from pathlib import Path

from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.text.display import first_few


def choose_agent(home: Home, name: str | None, folder: str | None = None) -> Agent:
    """The named agent, else HILO_AGENT, else the one connected to the folder (or to this one), else the only one."""
    if name is not None or (name := os.environ.get("HILO_AGENT") or None):
        return Agent.load(home, name)
    names = home.agent_names()
    if not names:
        raise HiloError("There are no agents yet.", "Run `hilo setup`, or add one with `hilo agent add NAME`.")
    if len(names) == 1 or len(connected := _connected_to(home, folder or str(Path.cwd()))) == 1:
        return Agent.load(home, names[0] if len(names) == 1 else connected.pop())
    listed = first_few(names, 8)
    raise UsageError(f"There are several agents ({listed}).", "Choose one with --agent NAME or HILO_AGENT.")


def refuse_if_elsewhere(home: Home, name: str | None) -> None:
    """An agent that another computer owns is not unknown, so the error says where it lives."""
    if name and name not in home.agent_names():
        from hilo.home import database
        from hilo.home.computers import owner_of

        with database.connect(home) as db:
            if owner := owner_of(db, name):
                raise HiloError(
                    f"{name} lives on {owner}.", f"Do that there, or see `hilo computer ask {name} --help`."
                )


def owned(agent: Agent) -> Agent:
    """Refuse an agent that lives on the main node: a client has no notes, runs or history of its own."""
    if agent.settings.on_main_node:
        raise HiloError(f"{agent.name} lives on the main node, and this computer is its client.", "Do that there.")
    return agent


def choose_view(agent: Agent, workspace: str | None, user: str | None, folder: str | None = None) -> View:
    """Use the named workspace and user, else HILO_WORKSPACE and HILO_USER, else the folder's and the setting's."""
    from hilo.capture.audience import seen_from
    from hilo.consolidate import late_labels
    from hilo.home import database

    # A locked or lost database is for the command itself to wait for or to report.
    with suppress(HiloError), database.connect(agent.home, wait=0.1) as db:
        late_labels.catch_up(agent.home, db)
    if workspace and (workspace in (".", "..") or "/" in workspace):
        workspace = str(Path(workspace).expanduser().absolute())
    chosen = seen_from(
        agent,
        workspace or os.environ.get("HILO_WORKSPACE"),
        os.environ.get("HILO_USER") if user is None else user,
        folder=folder or workspace or str(Path.cwd()),
    )
    for scope, name in (("workspace", workspace), ("user", user)):
        if name and scope not in chosen.trees:
            raise HiloError(f"{agent.name} has no {scope} {name[:200]!r}.", f"See `hilo {scope} list`.")
    return chosen


def connected_agent(home: Home, harness: str, folder: str, session: str, wait: float = 60) -> Agent | None:
    """The agent that `hilo connect` put in charge of the folder. Any other would serve sessions that it never sees."""
    from hilo.capture import routes
    from hilo.home import database

    with database.connect(Home.open(home.root), wait) as db:
        name = routes.agent_for(db, harness, folder, session)
    return Agent.load(home, name) if name else None


def _connected_to(home: Home, folder: str) -> set[str]:
    """The agents connected most narrowly to the folder. Different hosts may have different ones."""
    from hilo.capture import places, routes
    from hilo.home import database

    place = places.locate(folder)
    with database.connect(home) as db:
        covering = [it for it in routes.connected(db) if it.covers(place)]
    return {it.agent for it in covering if it.project == covering[0].project}
