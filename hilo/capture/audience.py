"""Which shared trees a session or a message reaches. The host decides that; a message's text never does."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from hilo import clock
from hilo.capture import projects
from hilo.capture.places import Place, as_written, locate
from hilo.home.database import Database
from hilo.home.shares import Share, Shares, load_shares
from hilo.host_registry import HOSTS
from hilo.memory.agent import Agent
from hilo.memory.projects.sighting import Sighting
from hilo.memory.view import Hearing, View

# The user of a message whose host knows only that the speaker is not the usual one.
NOBODY = ""
# A host dates a prompt before it calls the hook, so a hook this much later may still belong to the message.
_HOOK_FOLLOWS_WITHIN = timedelta(seconds=30)

# A workspace's name or folder, and a user's name or host id. None where the host did not say.
Named = tuple[str | None, str | None]


def seen_from(
    agent: Agent,
    workspace: str | None,
    user: str | None,
    shares: Shares | None = None,
    *,
    folder: str = "",
    session: str = "",
    told: Sighting | None = None,
) -> View:
    """The trees that the agent may use there. `workspace`, a folder or a workspace's name, overrules `folder`.

    A user whom Hilo does not know is nobody. Only where the host names no user does the agent's `user` setting count.
    `told` marks the request of a token, and is what its computer says of the folder.
    """
    shares = shares or load_shares(agent.home)
    found = (
        workspace_for(shares, workspace or folder, as_written if told else locate),
        user_for(shares, agent.settings.user if user is None else user),
    )
    shared = tuple(agent.tree_at(it.root) for it in found if it and agent.name in it.agents)
    keeps_apart = found[1] is not None or any(agent.name in it.agents for it in shares.users)
    is_unknown = keeps_apart and not any(it.scope == "user" for it in shared)
    is_owner = user in (None, agent.settings.user) or (
        found[1] is not None and found[1] == user_for(shares, agent.settings.user)
    )
    hears: Hearing = "all" if is_owner else "shared"
    view = View(agent, shared, is_unknown, hears=hears, folder=folder, session=session, is_remote=told is not None)
    return replace(view.with_folders(), project=projects.of_request(agent.home, projects.place_of(view), told))


def workspace_for(shares: Shares, name: str | None, find: Callable[[str], Place] = locate) -> Share | None:
    """The workspace of that name, or with the narrowest project that holds that folder. Enrolment is not checked."""
    if not (name and shares.workspaces):
        return None
    if not (place := find(name)).spellings:
        return _named(shares.workspaces, name)
    if shares.problems:
        return None  # a workspace whose file does not load may be the narrowest
    claims = [(Path(project).expanduser().resolve(), it) for it in shares.workspaces for project in it.claims]
    holding = [pair for pair in claims if Path(place.workspace).is_relative_to(pair[0])]
    return max(holding, key=lambda pair: len(pair[0].parts))[1] if holding else None


def user_for(shares: Shares, name: str | None) -> Share | None:
    """The user with this name or host id. Matching is exact, since two people's ids may differ only in letter case."""
    found = [it for it in shares.users if name == it.name or name in it.claims]
    return found[0] if len(found) == 1 else None


def named_for(agent: Agent, shares: Shares, harness: str, written: Named, stated: Named) -> Named:
    """The workspace and the user of a prompt, from its transcript (`written`) and its session's hooks (`stated`)."""
    (workspace, user), (folder, speaker) = stated, written
    if speaker and harness in HOSTS and HOSTS[harness].has_unverified_senders:
        # Display names, which anyone can choose, can rule a user out, never in.
        user = agent.settings.user if user is None else user
        speaker = user if user_for(shares, speaker) == user_for(shares, user) else NOBODY
    return workspace or folder, user if speaker is None else speaker


def state(
    db: Database, agent: str, conversation: str, workspace: str | None, user: str | None, at: datetime | None = None
) -> None:
    """Record the workspace and user that a hook was told, so that its messages are filed in the trees it searched."""
    if (workspace, user) != (None, None) or is_stated(db, agent, conversation):
        row = (agent, conversation, clock.stamp(at), workspace, user)
        db.execute("INSERT OR REPLACE INTO session_audiences VALUES (?, ?, ?, ?, ?)", row)


def is_stated(db: Database, agent: str, conversation: str) -> bool:
    told = "SELECT 1 FROM session_audiences WHERE agent = ? AND conversation = ?"
    return db.execute(told, (agent, conversation)).fetchone() is not None


def stated(db: Database, agent: str, conversation: str, at: str) -> tuple[str | None, str | None]:
    """The workspace and user told to the hook nearest in time. A message older than every hook gets neither."""
    told = "SELECT workspace, user, at FROM session_audiences WHERE agent = ? AND conversation = ?"
    moment = datetime.fromisoformat(at)
    before = db.execute(f"{told} AND at <= ? ORDER BY at DESC LIMIT 1", (agent, conversation, at)).fetchone()
    after = db.execute(f"{told} AND at > ? ORDER BY at LIMIT 1", (agent, conversation, at)).fetchone()
    soon = after if after and datetime.fromisoformat(after["at"]) - moment < _HOOK_FOLLOWS_WITHIN else None
    if near := min(
        filter(None, (before, soon)), key=lambda it: abs(datetime.fromisoformat(it["at"]) - moment), default=None
    ):
        return near["workspace"], near["user"]
    return None, NOBODY if after and after["user"] is not None else None


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM session_audiences WHERE agent = ?", (agent,))


def _named(shares: list[Share], name: str) -> Share | None:
    return next((it for it in shares if it.name.casefold() == name.strip().casefold()), None)
