"""Claude Code's own auto-memory: finding it, and copying it in. It is never changed or switched off."""

import glob
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hilo.actions.agents.adopt import copy_in
from hilo.capture import places, projects
from hilo.home import database
from hilo.home.database import Database
from hilo.home.files import make_folder, sync
from hilo.hosts.claude_code.auto_memory_origin import encoded, origin_of
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import ADOPTION
from hilo.memory.history import ledger
from hilo.memory.projects import labels
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.folder_names import AUTO_MEMORY


def adoptable(
    agent: Agent, config: Path, settings: Mapping[str, Any], project: Path | None, not_in: Iterable[Path]
) -> list[Path]:
    """The folders of this project, or of all but those in `not_in`, that the agent has no copy of."""
    if project:
        found = list(config.glob(f"projects/{encoded(places.locate(str(project)).workspace)}/memory"))
    else:
        # The encoding cannot be reversed, so a neighbour whose name begins alike is left out as well.
        others = tuple(f"{encoded(str(folder))}-" for folder in not_in)
        found = [it for it in sorted(config.glob("projects/*/memory")) if not f"{it.parent.name}-".startswith(others)]
        if isinstance(moved := settings.get("autoMemoryDirectory"), str) and moved.startswith(("/", "~/")):
            found.append(Path(moved).expanduser())
    outside = (it for it in found if not it.resolve().is_relative_to(agent.home.root))
    return [it for it in outside if any(it.glob("*.md")) and not _is_adopted(agent, it)]


def adopt(agent: Agent, folders: Iterable[Path]) -> tuple[int, list[str]]:
    """Copy the folders in unchanged, as one revision. Returns the number of files, and warnings on those left out."""
    staging, copied, warnings = agent.tree.root / ".adopting", 0, list[str]()
    with database.connect(agent.home) as db, revisions.writing(agent.home, db, [agent.tree.id]):
        ledger.notice_hand_edits(db, agent.tree)
        try:
            for folder in folders:
                shutil.rmtree(staging, ignore_errors=True)
                files, left = copy_in(folder, staging, as_notes=True)
                make_folder((place := _labelled_place(db, agent, folder)).parent)
                (staging / "memory").rename(place)
                sync(place.parent)
                copied, warnings = copied + files, warnings + left
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            warnings += ledger.notice_hand_edits(db, agent.tree, ADOPTION)
    return copied, warnings


def _place(agent: Agent, folder: Path) -> Path:
    name = folder.parent.name if folder.name == "memory" else folder.name
    return agent.tree.memory / AUTO_MEMORY / (name.removeprefix(f"{encoded(str(Path.home()))}-").strip("-.") or "root")


def _is_adopted(agent: Agent, folder: Path) -> bool:
    place = _place(agent, folder)
    return place.exists() or any(agent.tree.memory.glob(f"{labels.FOLDER}/*/{AUTO_MEMORY}/{glob.escape(place.name)}"))


def _labelled_place(db: Database, agent: Agent, folder: Path) -> Path:
    """A place where the notes count as their project's, with no byte of them changed."""
    place = _place(agent, folder)
    project = projects.of_folder(db, origin_of(folder.parent)) if folder.name == "memory" else None
    if project is None or Projects.load(db).by_folder_name.get(f"{AUTO_MEMORY}/{place.name}") == project:
        return place
    # The usual name would not lead back to the project, as for a subfolder, a worktree or a repository that has moved.
    return agent.tree.memory / labels.folder_of(project) / AUTO_MEMORY / place.name
