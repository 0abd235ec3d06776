"""An agent's notes folders as they are listed, paused and removed."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hilo import clock
from hilo.actions.notes.folders.places import absolute
from hilo.capture import sources
from hilo.capture.sources import Source
from hilo.home import database, locks
from hilo.home.files import write_atomically
from hilo.home.settings_file import edited
from hilo.memory import paths
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.notes_folders.settings import FILE_NAME, FolderSettings
from hilo.memory.notes_folders.tree import NotesFolder, load_all
from hilo.memory.projects.catalog import Projects

KIND = "notes"


@dataclass(frozen=True, kw_only=True)
class FolderSource(Source):
    """A notes folder, as it is listed among the sources."""

    name: str
    notes: int | None  # None while it is paused or unavailable
    project_name: str | None
    recall: bool
    share: bool
    remote_embedder: str | None


def list_folders(agent: Agent) -> list[FolderSource]:
    """The agent's notes folders, each with its current problems. No note is read."""
    return as_sources(agent, load_all(agent.tree)[0])


def folders_named(agent: Agent, which: int | str | Path | None) -> list[NotesFolder]:
    """The folders with that number, name or path. `notes` and None mean all."""
    every, given = load_all(agent.tree)[0], paths.folded(str(which))
    if which is None or given == KIND:
        return every
    named = [it for it in every if given in (str(it.settings.number), it.name)]
    return named or [it for it in every if it.memory == absolute(str(which))]


def pause_folders(agent: Agent, folders: Iterable[NotesFolder], is_paused: bool) -> list[FolderSource]:
    """A paused folder is neither searched nor read. Its index stays."""
    changed = []
    with locks.changing_agents(agent.home):
        for folder in folders:
            paused_at = (folder.settings.paused_at or clock.stamp()) if is_paused else ""
            file = folder.root / FILE_NAME
            write_atomically(file, edited(FolderSettings, file, {"paused_at": paused_at}).encode())
            changed.append(NotesFolder.load(folder.root, folder.cleared_findings))
    return as_sources(agent, changed)


def remove_folder(agent: Agent, folder: NotesFolder) -> FolderSource:
    """Delete Hilo's settings and index of a folder."""
    (was,) = as_sources(agent, [folder])
    with locks.changing_agents(agent.home):
        shutil.rmtree(folder.root)
        shutil.rmtree(folder.runtime, ignore_errors=True)
    return was


def as_sources(agent: Agent, folders: list[NotesFolder]) -> list[FolderSource]:
    if not folders:
        return []
    with database.connect(agent.home) as db:
        projects = Projects.load(db)
    return [_as_source(it, projects) for it in folders]


def _as_source(folder: NotesFolder, projects: Projects) -> FolderSource:
    settings, project, notes, problems = folder.settings, projects.get(folder.project), None, []
    try:
        if not settings.paused_at:
            notes, problems = len((listing := folder.list()).notes), listing.problems
    except NotesUnavailableError as error:
        problems = [str(error)]
    return FolderSource(
        settings.number,
        KIND,
        folder.memory,
        project=next((Path(path) for path, it in projects.by_folder.items() if it == project), None),
        exclude=tuple(Path(f"{folder.memory}{it}" if it.startswith("/") else it) for it in settings.exclude),
        paused_at=datetime.fromisoformat(settings.paused_at) if settings.paused_at else None,
        problems=tuple(problems[: sources.MAX_PROBLEMS]),
        name=folder.name,
        notes=notes,
        project_name=project.name if project else None,
        recall=project is not None if settings.recall is None else settings.recall,
        share=settings.share,
        remote_embedder=settings.embedder,
    )
