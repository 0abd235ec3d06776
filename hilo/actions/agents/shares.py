"""Making workspaces and users, and choosing which agents use each."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hilo.capture.places import locate
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.files import make_folder, read_text, write_atomically
from hilo.home.layout import AGENT_NAME, Home, agent_template
from hilo.home.settings_file import edited, render
from hilo.home.shares import Share, UserSettings, WorkspaceSettings, load_share, load_shares, settings_file
from hilo.memory import revisions
from hilo.memory.changes import ADOPTION, TEMPLATE
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.history import forgettings, ledger
from hilo.memory.scopes import FOLDERS, Scope
from hilo.memory.tree import CONTENTS_PAGE, Tree

_MAX_HOST_ID_CHARS = 500


@dataclass(frozen=True)
class ShareSummary:
    name: str
    folder: Path
    agents: tuple[str, ...]
    # A workspace's project folders, or the ids that hosts give a user.
    claims: tuple[str, ...]
    notes: int


def list_shares(home: Home, scope: Scope) -> tuple[list[ShareSummary], list[str]]:
    """The workspaces or the users, and what is wrong in any share's settings."""
    shares = load_shares(home)
    found = shares.users if scope == "user" else shares.workspaces
    problems = list(map(str, shares.problems))
    return [_summary(share, problems.append) for share in found], problems


def add_workspace(home: Home, name: str, agents: Sequence[str], projects: Sequence[Path]) -> ShareSummary:
    """Make a workspace, or add to the one of that name. A project is its git root, as it is for capture."""
    for project in projects:
        if not project.expanduser().is_dir():
            raise HiloError(f"There is no folder at {project}.", "Give --project the folder where the agents work.")
    folders = [locate(os.path.realpath(project.expanduser())).workspace for project in projects]
    return _add(home, "workspace", name, agents, folders)


def add_user(home: Home, name: str, agents: Sequence[str], host_ids: Sequence[str]) -> ShareSummary:
    if not all(it.strip() and it.isprintable() and len(it) <= _MAX_HOST_ID_CHARS for it in host_ids):
        raise UsageError("That cannot be a host's id.", f"Use one line of up to {_MAX_HOST_ID_CHARS} characters.")
    return _add(home, "user", name, agents, [it.strip() for it in host_ids])


def remove_agents(home: Home, scope: Scope, name: str, agents: Sequence[str]) -> ShareSummary:
    """The agents lose access at once. The share's notes stay."""
    with locks.changing_settings(home):
        if not (root := _existing(home, scope, name)):
            raise HiloError(f"There is no {scope} {name[:80]!r}.", f"See `hilo {scope} list`.")
        share = load_share(root)
        if strangers := [agent for agent in agents if agent not in share.agents]:
            raise HiloError(f"{strangers[0][:80]!r} is no agent of {root.name}.", f"See `hilo {scope} list`.")
        return _summary(_change(share, agents=[agent for agent in share.agents if agent not in agents]))


def forget_agent(home: Home, name: str) -> None:
    """Remove the agent from every share, so that a later agent of the same name inherits nothing."""
    with locks.changing_settings(home):
        for share in load_shares(home).of_agent(name):
            _change(share, agents=[agent for agent in share.agents if agent != name])


def _add(home: Home, scope: Scope, name: str, agents: Sequence[str], claims: Sequence[str]) -> ShareSummary:
    if not AGENT_NAME.fullmatch(name):
        raise UsageError(f"{name[:80]!r} cannot be a {scope}'s name.", "Use up to 64 letters, digits, dots and dashes.")
    for agent in agents:
        home.agent_folder(agent)
    with locks.changing_settings(home):
        root, shares = _existing(home, scope, name) or home.root / FOLDERS[scope] / name, load_shares(home)
        if root.name != name:
            raise HiloError(
                f"There is a {scope} {root.name} already.", "Spell it so to add to it, or choose another name."
            )
        for other in shares.users if scope == "user" else shares.workspaces:
            if other.root != root and (taken := {root.name, *claims}.intersection([other.name, *other.claims])):
                raise HiloError(
                    f"{min(taken)} already leads to the {scope} {other.name}.",
                    f"Use that one, or edit {settings_file(other.root)}.",
                )
        if not settings_file(root).is_file():
            _create(home, Tree(root))
        share = load_share(root)
        key = "host_ids" if scope == "user" else "projects"
        more = {"agents": [*share.agents, *agents], key: [*share.claims, *claims]}
        return _summary(_change(share, **{name: list(dict.fromkeys(values)) for name, values in more.items()}))


def _create(home: Home, tree: Tree) -> None:
    """Make a share. Its settings file is written last, since that file is what makes a share exist."""
    make_folder(tree.memory)
    if is_empty := not tree.list().notes:
        write_atomically(tree.memory / CONTENTS_PAGE, read_text(agent_template() / "memory" / CONTENTS_PAGE).encode())
    with database.connect(home) as db, revisions.writing(home, db, [tree.id]):
        if is_empty:
            forgettings.drop_with_history(db, tree.id)  # of a folder of this name that was deleted by hand
        ledger.notice_hand_edits(db, tree, TEMPLATE if is_empty else ADOPTION)
    settings = (UserSettings if tree.scope == "user" else WorkspaceSettings)()
    write_atomically(settings_file(tree.root), render(settings).encode())


def _existing(home: Home, scope: Scope, name: str) -> Path | None:
    return next((it for it in (home.root / FOLDERS[scope]).glob("*") if it.name.lower() == name.lower()), None)


def _change(share: Share, **changes: list[str]) -> Share:
    file = settings_file(share.root)
    write_atomically(file, edited(type(share.settings), file, changes).encode())
    return load_share(share.root)


def _summary(share: Share, warn: Callable[[str], None] = lambda _: None) -> ShareSummary:
    notes = 0
    try:
        notes = len(Tree(share.root).list().notes)
    except NotesUnavailableError as error:
        warn(str(error))
    return ShareSummary(share.name, share.root, share.agents, share.claims, notes)
