"""Adding a notes folder, or changing one by adding it again."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from hilo.actions.notes.folders.listing import KIND, FolderSource, as_sources
from hilo.actions.notes.folders.places import as_pattern, project_for, require_apart, usable
from hilo.capture import sources
from hilo.capture.sources import Source
from hilo.errors import BusyError, UsageError
from hilo.home import daemon_link, database, locks
from hilo.home.database import Database, transaction
from hilo.home.files import make_folder, write_atomically
from hilo.home.settings_file import render
from hilo.index.embedders import embedder_name, settings_for
from hilo.index.indexer import freshness, refresh
from hilo.memory import paths
from hilo.memory.agent import Agent
from hilo.memory.folders import Folders, NotesUnavailableError, identity_of
from hilo.memory.notes_folders import purges
from hilo.memory.notes_folders.settings import FILE_NAME, FolderSettings
from hilo.memory.notes_folders.tree import NotesFolder, load_all
from hilo.memory.projects.catalog import Project
from hilo.memory.purged import Purged
from hilo.memory.tree import NOTES_FOLDERS, Listing

_NAME_CHARS = 40
# How a folder's search by meaning stands. It is `indexing` by the daemon, `waiting` for `hilo index`, `off` for the
# whole agent, or `withheld` from the agent's remote embedder.
Meaning = Literal["ready", "indexing", "waiting", "off", "withheld"]


@dataclass(frozen=True)
class AddedFolder:
    source: FolderSource
    is_new: bool
    meaning: Meaning
    warnings: list[str]


def add_folder(
    agent: Agent,
    path: Path | str,
    *,
    project: str | None = None,
    exclude: Iterable[Path | str] = (),
    recall: bool | None = None,
    share: bool | None = None,
    remote_embedder: bool | None = None,
) -> AddedFolder:
    """Add a folder and index its words. Adding one again keeps its exclusions, and each choice that is left None."""
    place = usable(path)
    patterns = [as_pattern(place, str(it)) for it in exclude]
    chosen: dict[str, Any] = {key: it for key, it in (("recall", recall), ("share", share)) if it is not None}
    if remote_embedder is not None:
        chosen["embedder"] = _remote_embedder(agent) if remote_embedder else None
    # A purge holds the same lock, so it either sees this folder or is among the purges that are copied here.
    with locks.changing_agents(agent.home), database.connect(agent.home) as db:
        others = load_all(agent.tree)[0]
        known = next((it for it in others if it.memory == place), None)
        its_project = None
        if project or not known:
            its_project = project_for(db, agent, place, project)
            chosen["project"] = its_project.id if its_project else None
            chosen["project_name"] = its_project.name if its_project else None
        folder = known or _new_folder(agent, place, its_project)
        chosen["exclude"] = tuple(dict.fromkeys((*folder.settings.exclude, *patterns)))
        folder = replace(folder, settings=replace(folder.settings, **chosen))
        require_apart(agent, folder, [it for it in others if it != known])
        folder = _saved(db, agent, folder, listing := folder.list_all())
    warnings = list(_doubts(folder, listing, patterns))
    with suppress(BusyError):  # an indexer is at work on it, and a search needs no index
        warnings += refresh(folder, None, wait=0).warnings
    return AddedFolder(as_sources(agent, [folder])[0], known is None, _meaning(agent, folder), warnings)


def _new_folder(agent: Agent, place: Path, project: Project | None) -> NotesFolder:
    """Every repository has a `docs`, so a project's name goes before its folder's."""
    names = dict.fromkeys(map(paths.folded, (project.name if project else "", place.name)))
    stem = "-".join(re.findall(r"\w+", " ".join(names)))[:_NAME_CHARS].strip("-")
    if stem.isdecimal() or not stem:  # a number would be taken for a source's
        stem = f"{KIND}-{stem}".strip("-")
    roots = (agent.tree.root / NOTES_FOLDERS / (f"{stem}-{it}" if it > 1 else stem) for it in count(1))
    root = next(it for it in roots if not (it / FILE_NAME).exists())
    return NotesFolder(root, agent.tree.cleared_findings, settings=FolderSettings(path=str(place)))


def _remote_embedder(agent: Agent) -> str:
    if agent.settings.embedder == "local":
        raise UsageError(f"{agent.name} embeds on this computer, so nothing is sent.", "Leave --remote-embedder out.")
    return embedder_name(agent.settings)


def _saved(db: Database, agent: Agent, folder: NotesFolder, listing: Listing) -> NotesFolder:
    mounts = Folders.seen(folder.memory, (path.partition("/")[2] for path in listing.notes)).mounted
    mounts += [it for it in folder.settings.mounts if f"{folder.name}/{it}" in listing.away]
    settings = replace(folder.settings, identity=identity_of(folder.memory), mounts=tuple(mounts))
    if not settings.number:
        with transaction(db):  # the sources' own counter gives a number that none of them has or will get
            settings = replace(settings, number=sources.create(db, agent.name, KIND, folder.memory, None))
            sources.remove(db, Source(settings.number, KIND, folder.memory))
    make_folder(folder.root)
    purges.store(folder.purges_file, Purged.load(db))
    write_atomically(folder.root / FILE_NAME, render(settings).encode())
    return NotesFolder.load(folder.root, folder.cleared_findings)


def _doubts(folder: NotesFolder, listing: Listing, patterns: list[str]) -> Iterator[str]:
    """A misspelt exclusion would otherwise leave a private folder in without a word."""
    if not (listing.notes or listing.away):
        yield f"{folder.memory} holds no markdown notes that are not excluded. Check that it is the right folder."
    for pattern in patterns:
        if not os.path.lexists(f"{folder.memory}/{pattern}") and not _leaves_out_anything(folder, listing, pattern):
            yield f"Nothing matches the exclusion {pattern} yet. Check its spelling."


def _leaves_out_anything(folder: NotesFolder, listing: Listing, pattern: str) -> bool:
    rest = tuple(it for it in folder.settings.exclude if it != pattern)
    with suppress(NotesUnavailableError):  # too large without it
        return replace(folder, settings=replace(folder.settings, exclude=rest)).list_all() != listing
    return True


def _meaning(agent: Agent, folder: NotesFolder) -> Meaning:
    if not settings_for(folder, agent.settings).semantic:
        return "withheld" if agent.settings.semantic else "off"
    if freshness(folder, agent.settings).is_current:
        return "ready"
    return "waiting" if daemon_link.ask(agent.home, "index", agent=agent.name) is None else "indexing"
