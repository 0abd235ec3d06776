"""Where a notes folder and its exclusions lie, what it may not overlap, and whose project it is in."""

import os
from contextlib import suppress
from pathlib import Path

from hilo.capture import places, projects
from hilo.capture.storable import storable
from hilo.errors import HiloError, UsageError
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.notes_folders.exclusions import owners_rule, vault_settings
from hilo.memory.notes_folders.tree import NotesFolder
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.view import View


def usable(path: Path | str) -> Path:
    if (shown := storable(str(place := absolute(path)))) != str(place):
        raise UsageError(f"The name {shown} is not UTF-8.", "Rename it.")
    if not os.path.isdir(place):  # noqa: PTH112 (never raises)
        raise HiloError(f"There is no folder at {place}.", "Give the folder that holds the notes.")
    return place


def absolute(path: Path | str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path.expanduser raises on ~nobody)


def as_pattern(place: Path, given: str) -> str:
    """An exclusion as it is stored. A path to something in the folder, from wherever it is typed, gets a leading /."""
    if not given.strip("/. ") or storable(given) != given:
        raise UsageError(f"{storable(given)!r} cannot be excluded.", "Give a subfolder, a note or a pattern.")
    target = absolute(given)
    is_path = given.startswith(("/", "~/", "../")) or (os.path.lexists(target) and not os.path.lexists(place / given))
    if is_path and place in target.parents:
        return f"/{target.relative_to(place)}"
    if given.startswith(("/", "~/", "../")) and not os.path.lexists(f"{place}{given}"):
        raise UsageError(
            f"{target} is not inside {place}.", "Exclude a subfolder, a note or a pattern such as '*.old.md'."
        )
    return given


def project_for(db: Database, agent: Agent, place: Path, named: str | None) -> Project | None:
    """The named project, else the repository or known project that holds the folder.

    A vault is general, unless it is a part of a repository. One session in ~/Documents makes that a project, and the
    vault that lies there must not be offered with its prompts.
    """
    if named:
        project = projects.chosen_or_general(View(agent), named)
    elif places.git_folder(top := Path(places.locate(str(place)).workspace)):
        project = None if top == place and _is_vault(place) else projects.of_folder(db, str(place))
    elif any(map(_is_vault, (place, *place.parents))):
        project = None
    else:
        known = Projects.load(db).by_folder
        project = next((known[str(it)] for it in place.parents if str(it) in known), None)
    if project and project.excluded:
        next_step = "End that with `hilo project include`, or add the notes with `--project general`."
        raise HiloError(f"The project {project.name} is excluded.", next_step)
    return project


def _is_vault(folder: Path) -> bool:
    with suppress(OSError):
        return bool(vault_settings(f"{folder}/", os.listdir(folder)))  # noqa: PTH208 (names only)
    return False


def require_apart(agent: Agent, folder: NotesFolder, others: list[NotesFolder]) -> None:
    """Hilo must have no reason to write in the folder, and no note may come under two sets of permissions."""
    home, memories = agent.home.root, (agent.home.root / it / "memory" for it in agent.home.tree_ids())
    for ours in (home, *map(absolute, memories)):
        if folder.memory.is_relative_to(ours):
            raise UsageError(f"{folder.memory} is among Hilo's own files.", "Give a folder of your own notes.")
        if _takes_in(folder, ours):
            raise UsageError(f"{folder.memory} holds Hilo's own files, in {ours}.", f"Add `--exclude {ours}`.")
    for other in others:
        for outer, inner in ((folder, other), (other, folder)):
            if _takes_in(outer, inner.memory):
                command = f"hilo source add notes {outer.memory} --exclude {inner.memory}"
                raise UsageError(f"{inner.memory} would be searched twice.", f"Keep them apart with `{command}`.")


def _takes_in(folder: NotesFolder, inner: Path) -> bool:
    if folder.memory not in inner.parents:
        return False
    within, is_excluded = inner.relative_to(folder.memory), owners_rule(folder.settings.exclude)
    return not any(it.name.startswith(".") or is_excluded(str(it)) for it in (within, *within.parents[:-1]))
