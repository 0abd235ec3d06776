"""Passing a task to another session at once, and looking at what has been passed."""

from collections.abc import Sequence

from hilo import clock
from hilo.capture import routing, workspaces
from hilo.consolidate.handovers import Handover
from hilo.consolidate.verify import MAX_HANDOVER_CHARS
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.credentials import find_credentials
from hilo.memory.tree import plain
from hilo.recall import open_work

_MAX_NAME_CHARS = 1_000


def compose(objective: str, state: str, next_action: str, sources: Sequence[str] = ()) -> str:
    if not (objective.strip() and next_action.strip()):
        raise UsageError("A handover needs an objective and a next action.", "Give both.")
    parts = {"Open": f"- Objective: {objective.strip()}\n- Next action: {next_action.strip()}", "State": state.strip()}
    parts["Sources"] = "\n".join(f"- {source}" for source in sources)
    return "\n".join(f"## {title}\n{text}" for title, text in parts.items() if text)


def write_handover(agent: Agent, text: str, conversation: str | None, folder: str) -> Handover:
    """In effect at once. With no conversation it is the workspace's current task, which replaces the last one."""
    text, workspace = plain(text.encode(errors="replace").decode()).strip(), workspaces.locate(folder).workspace
    if not text or len(text) > MAX_HANDOVER_CHARS or len(conversation or "") > _MAX_NAME_CHARS:
        raise UsageError(
            f"A handover has 1 to {MAX_HANDOVER_CHARS:,} characters, and a short name.", "Nothing was saved."
        )
    if found := find_credentials(f"{text}\n{conversation}", agent.tree.cleared_findings):
        raise HiloError(f"Line {found[0].line} of the handover holds a credential.", "Say where it is kept instead.")
    with database.connect(agent.home) as db:
        chat = routing.chat_session(db, conversation or "")
        name = chat.conversation if chat else conversation or f"task:{workspace}"
        return _put(db, agent, Handover(name, workspace, text, False, clock.stamp()))


def close_handover(agent: Agent, conversation: str | None, folder: str) -> Handover:
    """New sessions are no longer given it."""
    shown = show_handover(agent, conversation, folder)
    with database.connect(agent.home) as db:
        return _put(
            db, agent, Handover(shown.conversation, shown.workspace, "", True, max(clock.stamp(), shown.through))
        )


def list_handovers(agent: Agent, closed_too: bool = False) -> list[Handover]:
    with database.connect(agent.home) as db:
        return [it for it in open_work.current(db, agent.name) if closed_too or not it.closed]


def show_handover(agent: Agent, conversation: str | None, folder: str) -> Handover:
    """By its name or the start of it; by default, the one that a new session in the folder would get."""
    with database.connect(agent.home) as db:
        if not conversation:
            found = open_work.open_in(db, agent.name, workspaces.locate(folder).workspace)[:1]
        else:
            every = open_work.current(db, agent.name)
            found = [it for it in every if it.conversation in (conversation, f"chat:{conversation}")][:1]
            found = found or [it for it in every if it.conversation.startswith(conversation)]
    if len(found) != 1:
        what = (
            f"{len(found) or 'No'} handovers fit {conversation[:80]!r}" if conversation else "No handover is open here"
        )
        raise HiloError(f"{what}.", "See `hilo handover list`.")
    return found[0]


def _put(db: Database, agent: Agent, handover: Handover) -> Handover:
    db.execute(
        "INSERT INTO handovers (agent, conversation, workspace, text, closed, through, state)"
        " VALUES (?, ?, ?, ?, ?, ?, 'live')",
        (agent.name, handover.conversation, handover.workspace, handover.text, handover.closed, handover.through),
    )
    return handover
