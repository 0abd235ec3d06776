"""The project that a folder, a name or a request stands for."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hilo.capture import places, repositories
from hilo.capture.places import Place
from hilo.errors import BusyError, HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory.projects import catalog, exclusions, folders, labels, names, registry
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.sighting import Sighting
from hilo.memory.view import View

# A request waits this long for a database that is locked, for its turn to write, and for git.
_READ_SECONDS, _WRITE_SECONDS, _GIT_SECONDS = 0.2, 0.05, 0.3
PATIENT_GIT_SECONDS = 20


class ExcludedError(HiloError):
    def __init__(self) -> None:
        super().__init__(
            "This project is excluded, so nothing is saved here and no memory is given.",
            "Go on without memory. The owner can end that with `hilo project include`.",
        )


def of_folder(db: Database, folder: str | None) -> Project | None:
    """The project of any folder inside it, which need not exist. A project is recorded when it is first seen."""
    place = places.locate(folder or "")
    return _at(db, place, sighting_of(_home_of(db), place), patient=True)


def of_request(home: Home, place: Place, told: Sighting | None = None) -> Project | None:
    """The project that a request comes from. `told` is what another computer says of a folder of its own.

    This never fails and hardly waits. A project that cannot be looked up or recorded now gets a stand-in with the id 0,
    so that the request is still not given other projects' memory.
    """
    if not (sighting := sighting_of(home, place, told)) and not place.spellings:
        return None
    try:
        with database.connect(home, _READ_SECONDS) as db:
            return _at(db, place, sighting, patient=False)
    except HiloError:
        return Project(0, names.plain(sighting)) if sighting else None


def require_on_the_record(view: View) -> None:
    if view.is_excluded:
        raise ExcludedError


def settled(view: View) -> View:
    """The view of a request that saves something. It waits for the real project in place of a stand-in."""
    require_on_the_record(view)
    if view.project is None or view.project.id:
        return view
    if view.is_remote:
        raise BusyError("The main node's database is busy, so nothing was saved.", "Try again.")
    with database.connect(view.home) as db:
        view = replace(view, project=of_folder(db, view.folder))
    require_on_the_record(view)
    return view


def place_of(view: View) -> Place:
    return places.as_written(view.folder) if view.is_remote else places.locate(view.folder)


def sighting_of(home: Home, place: Place, told: Sighting | None = None) -> Sighting | None:
    """What a place holds, or None where no project can be: in the home folder, in /tmp, in Hilo's own home."""
    if not place.spellings:
        return None
    if told:
        return None if folders.is_no_project(told.folder) else told
    sighting = repositories.sighting_at(place)
    return None if folders.is_no_project(sighting.folder) or place.is_within(home.root) else sighting


def recorded(db: Database, sighting: Sighting, git_seconds: float = PATIENT_GIT_SECONDS) -> int:
    """The id of a sighting's project. A repository that was empty when it was first seen gets its first commit here."""
    known = registry.find(db, sighting)
    if known and known.sighting.first_commit:
        return known.project
    sighting = _with_first_commit(sighting, git_seconds)
    if known and sighting.first_commit:
        registry.note_first_commit(db, sighting)
    return known.project if known else registry.record(db, sighting, repositories.has_left)


def recognised(db: Database, sighting: Sighting, git_seconds: float = PATIENT_GIT_SECONDS) -> Project:
    """A sighting's project, with nothing written. One that is not known has the id 0."""
    if known := registry.find(db, sighting):
        return catalog.get(db, known.project)
    return registry.recognise(db, _with_first_commit(sighting, git_seconds), repositories.has_left)


def to_tell(home: Home, folder: str) -> Sighting | None:
    """On a client: what the main node needs to know of a folder here. From an excluded one, nothing may be sent."""
    place = places.locate(folder)
    if (project := of_request(home, place)) and project.excluded:
        raise ExcludedError
    if not (sighting := sighting_of(home, place)):
        return None
    with suppress(HiloError), database.connect(home, _READ_SECONDS) as db:
        if known := registry.find(db, sighting):
            return known.sighting
    return replace(sighting, remote="")  # only a recorded remote has been cleared of credentials


def chosen(view: View, name_or_folder: str, *, of_anyone: bool = False) -> Project:
    """The project that `--project` names.

    The error for an unknown name lists the near ones: of those `known_to` the view, or for the owner `of_anyone`.
    """
    with database.connect(view.home) as db:
        projects, given = Projects.load(db), name_or_folder.replace("\0", "")
        if project := projects.named(given):
            return project
        if view.is_remote:
            folder = places.as_written(given).workspace
            at_folder = (it.project for it in reversed(registry.sightings(db)) if it.sighting.folder == folder)
            found = projects.get(next(at_folder, None))
            return found if found in (told := known_to(db, view)) and found else projects.require(given, told)
        folder = places.absolute(given, view.folder)
        if not given.strip() or ("/" not in given and not places.is_folder(folder)):
            return projects.require(given, None if of_anyone else known_to(db, view))
        return _required_at(db, folder)


def chosen_or_general(view: View, name_or_folder: str) -> Project | None:
    """The project that a filter names, or None for what is general."""
    if name_or_folder.strip().casefold() == labels.GENERAL:
        return None
    if name_or_folder == view.folder and view.project and view.project.id:
        return view.project
    return chosen(view, name_or_folder, of_anyone=view.is_owners)


def known_to(db: Database, view: View) -> list[Project]:
    """The projects that a caller has notes or conversations of, the most recently used first. None is excluded."""
    projects, last_used = Projects.load(db), dict[int, str]()
    for tree in view.trees.values():
        with suppress(OSError):
            in_tree = (projects.named(it.name) for it in os.scandir(tree.memory / labels.FOLDER) if it.is_dir())
            last_used |= {it.id: "" for it in in_tree if it}
    rows = db.execute(
        "SELECT id, (SELECT at FROM messages INDEXED BY messages_by_project"
        " WHERE agent = ? AND project = projects.id AND user IS NULL ORDER BY at DESC LIMIT 1) FROM projects",
        (view.agent.name,),
    )
    for its_id, at in rows:
        if at and (project := projects.get(its_id)) and (view.hears == "all" or project.id in last_used):
            last_used[project.id] = max(at, last_used.get(project.id, ""))
    found = (it for it in projects if it.id in last_used and not it.excluded)
    return sorted(found, key=lambda it: last_used[it.id], reverse=True)


def _required_at(db: Database, folder: str) -> Project:
    """A folder that does not exist must be known already, or each typo would become a project."""
    if places.is_folder(folder):
        project = of_folder(db, folder)
    else:
        sighting = sighting_of(_home_of(db), places.locate(folder))
        project = recognised(db, sighting) if sighting else None
    if project and (project.id or project.excluded):
        return project
    raise UsageError(f"{folder[:200]} is no project's folder.", "`hilo project list` shows the projects.")


def _at(db: Database, place: Place, sighting: Sighting | None, *, patient: bool) -> Project | None:
    if any(place.is_within(it) for it in exclusions.excluded_folders(db)) and place.spellings:
        known = sighting and registry.find(db, sighting)
        name = names.plain(sighting or Sighting(place.workspace))
        return replace(catalog.get(db, known.project) if known else Project(0, name), excluded=True)
    if not sighting:
        return None
    if patient:
        return catalog.get(db, recorded(db, sighting))
    if known := registry.find(db, sighting):
        return catalog.get(db, known.project)
    sighting = _with_first_commit(sighting, _GIT_SECONDS)
    try:
        with _hurried(db):
            return catalog.get(db, registry.record(db, sighting, repositories.has_left))
    except sqlite3.OperationalError:  # busy, full or read-only
        return registry.recognise(db, sighting, repositories.has_left)


def _with_first_commit(sighting: Sighting, seconds: float) -> Sighting:
    return (
        sighting if sighting.elsewhere else replace(sighting, first_commit=repositories.first_commit(sighting, seconds))
    )


@contextmanager
def _hurried(db: Database) -> Iterator[None]:
    db.execute(f"PRAGMA busy_timeout = {_WRITE_SECONDS * 1000:.0f}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {_READ_SECONDS * 1000:.0f}")


def _home_of(db: Database) -> Home:
    return Home(Path(db.execute("PRAGMA database_list").fetchone()[2]).parent)
