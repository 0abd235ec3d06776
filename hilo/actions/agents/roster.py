"""Adding, listing and removing agents."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hilo import clock
from hilo.actions.agents.adopt import copy_in
from hilo.errors import HiloError, UsageError
from hilo.home import computers, database, failures, locks
from hilo.home.files import make_folder, read_text, sync, write_atomically
from hilo.home.layout import AGENT_NAME, Home, agent_template
from hilo.home.settings import AgentSettings, agent_settings
from hilo.home.settings_file import render, with_changes
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.credentials import find_credentials
from hilo.memory.history import forgettings, ledger
from hilo.memory.tree import CONTENTS_PAGE, Tree


@dataclass(frozen=True)
class AddedAgent:
    name: str
    folder: Path
    files_adopted: int
    warnings: list[str]


@dataclass(frozen=True)
class AgentSummary:
    name: str
    notes: int
    connection: str | None = None
    schedule: str | None = None
    error: str | None = None


def check_name(name: str) -> None:
    if not AGENT_NAME.fullmatch(name):
        raise UsageError(f"{name[:80]!r} cannot be an agent's name.", "Use up to 64 letters, digits, dots and dashes.")


def add_agent(
    home: Home, name: str, adopt: Path | None = None, settings: Mapping[str, object] | None = None
) -> AddedAgent:
    check_name(name)
    folder, staging = home.agents_folder / name, home.agents_folder / ".adding"
    with locks.changing_agents(home), database.connect(home) as db:
        make_folder(home.agents_folder)
        if taken := [other for other in home.agents_folder.iterdir() if other.name.lower() == name.lower()]:
            raise HiloError(f"{taken[0]} already exists.", "Choose another name, or see `hilo agent list`.")
        if owner := computers.owner_of(db, name):
            raise HiloError(f"{name} is owned by the computer {owner}.", "Choose another name.")
        # Built aside and renamed into place, so that a failed copy leaves no half-made agent.
        shutil.rmtree(staging, ignore_errors=True)
        try:
            make_folder(staging / "memory")
            adopted, warnings = copy_in(adopt, staging) if adopt else (0, [])
            if adopted and CONTENTS_PAGE.lower() not in map(str.lower, Tree(staging).list().notes):
                warnings.append(f"There is no {CONTENTS_PAGE}, so sessions find these notes only by search and recall.")
            _fill_from_template(Tree(staging), name, settings or {})
            _forget(home, db, name)
            staging.rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        sync(home.agents_folder)
        tree = Agent.load(home, name).tree
        with revisions.writing(home, db, [tree.id]):
            warnings += ledger.notice_hand_edits(db, tree, "adoption" if adopt else "template")
        if holding := [path for path in ledger.known_notes(db, tree) if find_credentials(tree.read_exact(path) or "")]:
            warnings.append(f"{holding[0]} holds a credential, which Hilo masks. `hilo scan` lists them all.")
    return AddedAgent(name, folder, adopted, warnings)


def list_agents(home: Home) -> list[AgentSummary]:
    def summary(name: str) -> AgentSummary:
        notes = 0
        try:
            notes = len(Tree(home.agent_folder(name)).list().notes)
            settings = agent_settings(home, name)
        except HiloError as error:
            return AgentSummary(name, notes, error=str(error))
        if settings.on_main_node:
            return AgentSummary(name, 0, "main node", "main node")
        schedule = "paused" if settings.paused else f"{settings.schedule} {settings.timezone}"
        return AgentSummary(name, notes, settings.connection, schedule)

    return [summary(name) for name in home.agent_names()]


def unsaved_messages(home: Home, name: str) -> int:
    """How many captured messages are in no note yet, and would be lost with the agent."""
    from hilo.capture.messages import pending_count

    home.agent_folder(name)  # refuses an unknown name
    with database.connect(home) as db:
        return pending_count(db, name)


def remove_agent(home: Home, name: str) -> Path:
    """Returns where the agent's folder is kept."""
    tree = Tree(home.agent_folder(name))
    kept = home.backups_folder / f"removed-{name}-{clock.now():%Y%m%dT%H%M%S.%f}"
    with (
        locks.changing_agents(home),
        locks.hold(home.run_lock(name), f"consolidating {name}", wait=1),
        database.connect(home) as db,
        revisions.writing(home, db, [tree.id]),
    ):
        make_folder(kept.parent)
        tree.root.rename(kept)
        _forget(home, db, name)
    shutil.rmtree(Tree(kept).runtime, ignore_errors=True)
    return kept


def _fill_from_template(tree: Tree, name: str, settings: Mapping[str, object]) -> None:
    template = agent_template()
    present = {path.lower() for path in tree.list().notes} | {file.name.lower() for file in tree.root.iterdir()}
    for file in template.rglob("*.md"):
        if file.name.lower() not in present:
            text = read_text(file).replace("{{ name }}", name)
            write_atomically(tree.root / file.relative_to(template), text.encode())
    make_folder(tree.root / "identity")
    # The review costs tokens, so it is off by default: an upgrade must not turn it on for an existing agent.
    chosen = with_changes(AgentSettings, {"weekly_review": True, **settings})
    write_atomically(tree.root / "agent.yaml", render(chosen).encode())


def _forget(home: Home, db: database.Database, name: str) -> None:
    """Erase an agent's records. Adding does this too, so that a folder deleted by hand leaves its heir nothing."""
    from hilo.actions.agents import shares
    from hilo.actions.client import segments
    from hilo.capture import removed, routes, sources
    from hilo.consolidate.runs import progress
    from hilo.recall import turns
    from hilo.review import marks

    shares.forget_agent(home, name)
    with database.transaction(db):
        progress.forget_agent(db, name)
        marks.forget_agent(db, name)
        sources.forget_agent(db, name)
        routes.forget_agent(db, name)
        removed.forget_agent(db, name)
        turns.forget_agent(db, name)
        forgettings.drop_with_history(db, f"agents/{name}")
        computers.forget_agent(db, name)
        segments.forget_agent(db, name)
        failures.forget_agent(home, db, name)
