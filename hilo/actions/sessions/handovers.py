"""Passing a task to another session at once, and looking at what has been passed."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from hilo import clock
from hilo.capture import projects, routes
from hilo.consolidate import live_handovers
from hilo.consolidate.handovers import Handover, add, latest
from hilo.consolidate.verify.handovers import MAX_HANDOVER_CHARS
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.credentials import find_credentials
from hilo.memory.forgotten import cleared_handover
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.recall import open_work
from hilo.text.lines import plain
from hilo.text.private import without_private

_MAX_NAME_CHARS = 1_000


def compose(objective: str, state: str, next_action: str, sources: Sequence[str] = ()) -> str:
    if not (objective.strip() and next_action.strip()):
        raise UsageError("A handover needs an objective and a next action.", "Give both.")
    parts = {"Open": f"- Objective: {objective.strip()}\n- Next action: {next_action.strip()}", "State": state.strip()}
    parts["Sources"] = "\n".join(f"- {source}" for source in sources)
    return "\n".join(f"## {title}\n{text}" for title, text in parts.items() if text)


def write_handover(view: View, text: str, conversation: str | None) -> tuple[Handover, list[str]]:
    """Store a handover, in effect at once, and return it with remarks on what its writer would not expect.

    With no conversation, it is the project's current task and replaces the last one.
    """
    view = projects.settled(view)
    text, workspace = (
        plain(without_private(text).encode(errors="replace").decode()).strip(),
        projects.place_of(view).workspace,
    )
    if not text or len(text) > MAX_HANDOVER_CHARS:
        raise UsageError(f"A handover has 1 to {MAX_HANDOVER_CHARS:,} characters.", "Nothing was saved.")
    cleared, name = view.tree.cleared_findings, conversation or _current_task(view, workspace)
    if conversation and not (len(name) <= _MAX_NAME_CHARS and name.isprintable() and view.tree.masked(name) == name):
        raise UsageError("That cannot be a conversation's name.", "Use one short line with no credential in it.")
    if found := find_credentials(text, cleared):
        raise HiloError(f"Line {found[0].line} of the handover holds a credential.", "Say where it is kept instead.")
    with database.connect(view.home) as db:
        # A session that is still running knows what its owner has since had forgotten or purged.
        kept = cleared_handover(db, view.tree_ids, text).strip()
        for chat in routes.chat_sessions(db).values():
            if chat.agent == view.agent.name and name in (chat.session, chat.conversation.removeprefix("chat:")):
                name = chat.conversation
        remarks = []
        if kept.split() != text.split():
            remarks.append("Words that the owner has had forgotten or purged were left out.")
        if view.user_is_unknown:
            remarks.append("No known user is talking, so only a session of this same conversation gets it.")
        if (earlier := latest(db, view.agent.name, name, person=view.person)) and (item := open_work.gist(earlier)):
            remarks.append(f"It replaces an open one ({item}). To keep several, give each a conversation name.")
        project = view.project.id if view.project else None
        handover = Handover(name, workspace, kept, not kept, "", view.person, view.workspace_id, project)
        return _put(db, view.agent, handover), remarks


def close_handover(view: View, conversation: str | None, *, anyones: bool = False) -> Handover:
    """Close a handover, so that new sessions no longer get it."""
    shown = show_handover(view, conversation, anyones=anyones)
    with database.connect(view.home) as db:
        return _put(db, view.agent, replace(shown, text="", closed=True))


def list_handovers(view: View, closed_too: bool = False, *, anyones: bool = False) -> list[Handover]:
    """`anyones` is for the owner, who also sees those of other users' conversations."""
    with database.connect(view.home) as db:
        every = live_handovers.current(db, view, anyones)
    return [it for it in every if closed_too or open_work.is_open(it)]


def show_handover(view: View, conversation: str | None, *, anyones: bool = False) -> Handover:
    """The handover whose name is or starts with `conversation`, or else the one that a new session here would get."""
    with database.connect(view.home) as db:
        if not conversation:
            found = live_handovers.open_in(db, view, Projects.load(db), 1)
        else:
            names = (conversation, f"chat:{conversation}")
            every = [it for name in names for it in live_handovers.current(db, view, anyones, name)]
            found = [it for it in every if it.conversation in names][:1]
            found = found or [it for it in every if it.conversation.startswith(conversation)]
    if len(found) != 1:
        what = (
            f"{len(found) or 'No'} handovers fit {conversation[:80]!r}" if conversation else "No handover is open here"
        )
        raise HiloError(f"{what}.", "See `hilo handover list`.")
    return found[0]


def project_names(view: View, handovers: Sequence[Handover]) -> list[str | None]:
    with database.connect(view.home) as db:
        known = Projects.load(db)
    return [project.name if (project := known.get(it.project)) else None for it in handovers]


def as_json(view: View, handovers: Sequence[Handover]) -> list[dict[str, object]]:
    """The handovers' fields, with each project's name in place of its id."""
    return [asdict(it) | {"project": name} for it, name in zip(handovers, project_names(view, handovers), strict=True)]


def _current_task(view: View, workspace: str) -> str:
    """The name of the project's current task. It stays when the project moves or is cloned, so the next replaces it."""

    def name_at(folder: str) -> str:
        return ":".join(["task", folder, *(tree.root.name for tree in view.shared)])

    with database.connect(view.home) as db:
        here = live_handovers.open_in(db, view, Projects.load(db)) if view.project else []
    tasks = (it.conversation for it in here if it.project and it.conversation == name_at(it.workspace or ""))
    return next(tasks, name_at(workspace))


def _put(db: Database, agent: Agent, handover: Handover) -> Handover:
    """Store the handover as the newest, even if a host's clock dated the last one ahead of ours."""
    last = latest(db, agent.name, handover.conversation, person=handover.user_tree)
    handover = replace(handover, through=max(clock.stamp(), last.through if last else ""))
    add(db, agent.name, handover, "live")
    return handover
