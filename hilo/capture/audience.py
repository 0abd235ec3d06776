"""Which shared trees a session or a message reaches. Only what the host says decides it, never what was written."""

from dataclasses import replace
from pathlib import Path

from hilo.capture.workspaces import locate
from hilo.home.database import Database
from hilo.home.shares import Share, Shares, load_shares
from hilo.memory.agent import Agent

# In place of a user: the host knows that it is not the usual one, and no more.
NOBODY = ""


def seen_from(agent: Agent, workspace: str | None, user: str | None, shares: Shares | None = None) -> Agent:
    """The agent with the trees that it may use there. `workspace` is a folder or a workspace's name.

    A user whom Hilo does not know is nobody. Only where the host names no user does the agent's `user` setting count.
    """
    shares = shares or load_shares(agent.home)
    found = (workspace_for(shares, workspace), user_for(shares, agent.settings.user if user is None else user))
    return replace(agent, shared=tuple(agent.tree_at(it.root) for it in found if it and agent.name in it.agents))


def workspace_for(shares: Shares, name: str | None) -> Share | None:
    """For a folder, the narrowest project that holds it, whoever is enrolled there."""
    if not (name and shares.workspaces):
        return None
    if not (place := locate(name)).spellings:
        return _named(shares.workspaces, name)
    projects = [(Path(project).expanduser().resolve(), it) for it in shares.workspaces for project in it.claims]
    holding = [pair for pair in projects if Path(place.workspace).is_relative_to(pair[0])]
    return max(holding, key=lambda pair: len(pair[0].parts))[1] if holding else None


def user_for(shares: Shares, name: str | None) -> Share | None:
    """A host's id is matched exactly, since two people's may differ only in letter case."""
    found = [it for it in shares.users if name == it.name or name in it.claims]
    return found[0] if len(found) == 1 else None


def state(db: Database, agent: str, conversation: str, workspace: str | None, user: str | None) -> None:
    """Keep what a session's hooks were told, so that its messages are filed where its searches went."""
    row = (agent, conversation, workspace, user)
    same = "SELECT 1 FROM session_audiences WHERE (agent, conversation, workspace, user) IS (?, ?, ?, ?)"
    if not db.execute(same, row).fetchone():
        db.execute("INSERT OR REPLACE INTO session_audiences VALUES (?, ?, ?, ?)", row)


def stated(db: Database, agent: str) -> dict[str, tuple[str | None, str | None]]:
    rows = db.execute("SELECT conversation, workspace, user FROM session_audiences WHERE agent = ?", (agent,))
    return {conversation: (workspace, user) for conversation, workspace, user in rows}


def _named(shares: list[Share], name: str) -> Share | None:
    return next((it for it in shares if it.name.casefold() == name.strip().casefold()), None)
