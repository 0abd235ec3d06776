"""Claude Code's own auto-memory: finding it, and copying it in. It is never changed or switched off."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hilo.actions.agents.adopt import copy_in
from hilo.capture import places
from hilo.home import database
from hilo.home.files import make_folder, sync
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import ADOPTION
from hilo.memory.history import ledger

FOLDER = "auto-memory"
_KEPT_OF_LONG_NAMES = 200


def adoptable(
    agent: Agent, config: Path, settings: Mapping[str, Any], project: Path | None, not_in: Iterable[Path]
) -> list[Path]:
    """The folders of this project, or of all but those in `not_in`, that the agent has no copy of."""
    if project:
        found = list(config.glob(f"projects/{_encoded(places.locate(str(project)).workspace)}/memory"))
    else:
        # The encoding cannot be reversed, so a neighbour whose name begins alike is left out as well.
        others = tuple(f"{_encoded(str(folder))}-" for folder in not_in)
        found = [it for it in sorted(config.glob("projects/*/memory")) if not f"{it.parent.name}-".startswith(others)]
        if isinstance(moved := settings.get("autoMemoryDirectory"), str) and moved.startswith(("/", "~/")):
            found.append(Path(moved).expanduser())
    outside = (it for it in found if not it.resolve().is_relative_to(agent.home.root))
    return [it for it in outside if any(it.glob("*.md")) and not _place(agent, it).exists()]


def adopt(agent: Agent, folders: Iterable[Path]) -> tuple[int, list[str]]:
    """Copy the folders in unchanged, as one revision. Returns the number of files, and warnings on those left out."""
    staging, copied, warnings = agent.tree.root / ".adopting", 0, list[str]()
    with database.connect(agent.home) as db, revisions.writing(agent.home, db, [agent.tree.id]):
        ledger.notice_hand_edits(db, agent.tree)
        try:
            for folder in folders:
                shutil.rmtree(staging, ignore_errors=True)
                files, left = copy_in(folder, staging, as_notes=True)
                make_folder((place := _place(agent, folder)).parent)
                (staging / "memory").rename(place)
                sync(place.parent)
                copied, warnings = copied + files, warnings + left
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            warnings += ledger.notice_hand_edits(db, agent.tree, ADOPTION)
    return copied, warnings


def _place(agent: Agent, folder: Path) -> Path:
    name = folder.parent.name if folder.name == "memory" else folder.name
    return agent.tree.memory / FOLDER / (name.removeprefix(f"{_encoded(str(Path.home()))}-").strip("-.") or "root")


def _encoded(folder: str) -> str:
    """Claude Code's name for a project's folder, as a glob pattern, since it ends a long name with a hash."""
    name = re.sub(r"[^A-Za-z0-9]", "-", folder)
    return name if len(name) <= _KEPT_OF_LONG_NAMES else f"{name[:_KEPT_OF_LONG_NAMES]}*"
