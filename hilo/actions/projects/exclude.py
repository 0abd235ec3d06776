"""Taking a project or a folder off the record, and putting it back."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hilo.capture import messages, places, projects, repositories
from hilo.consolidate import late_labels
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.memory.projects import catalog, exclusions, registry
from hilo.memory.projects.catalog import Project, Projects


@dataclass(frozen=True)
class Excluded:
    """A project, wherever it is checked out, or a folder with all that lies in it, or both."""

    project: str | None
    folder: str | None
    # The messages from before, which stay stored.
    messages_stored: int = 0

    @property
    def name(self) -> str:
        return self.project or self.folder or ""


def exclude(home: Home, name_or_folder: str) -> Excluded:
    """Exclude a project, by its name or any folder of it, or else a folder that is in no repository."""
    with database.connect(home) as db:
        late_labels.catch_up(home, db)
        if isinstance(found := _project_or_folder(db, name_or_folder), Project):
            with transaction(db):
                exclusions.exclude_project(db, found)
                _hold_back(db, [found], None)
            return Excluded(found.name, None, _messages_of(db, found))
    return exclude_folder(home, Path(places.locate(str(found)).workspace))


def exclude_folder(home: Home, given: Path) -> Excluded:
    """Exclude all that lies in a folder. The projects that are known only there stay excluded after a move."""
    folder = checked_folder(given)
    with database.connect(home) as db:
        late_labels.catch_up(home, db)
        own, sighting = None, projects.sighting_of(home, places.locate(str(folder)))
        is_its_own = sighting and (sighting.folder == str(folder) or places.git_folder(folder))
        if sighting and is_its_own and (sighting.is_repository or projects.recognised(db, sighting).id):
            own = catalog.get(db, projects.recorded(db, sighting))
        there = {*_only_in(db, folder), *filter(None, [own])}
        with transaction(db):
            exclusions.exclude_folder(db, folder, there)
            _hold_back(db, there, folder)
        return Excluded(own.name if own else None, str(folder), sum(_messages_of(db, it) for it in there))


def checked_folder(given: Path) -> Path:
    """The folder's real path. A typo must not leave the owner believing that something is off the record."""
    if not places.is_folder(folder := places.absolute(str(given))):
        raise UsageError(f"There is no folder at {folder[:200]}.", "Nothing was excluded; check the path.")
    return Path(folder).resolve()


def include(home: Home, name_or_folder: str) -> Excluded:
    """End an exclusion. What was said while it lasted stays off the record."""
    with database.connect(home) as db:
        found, off = _project_or_folder(db, name_or_folder), exclusions.excluded_folders(db)
        project = found if isinstance(found, Project) else _known_at(home, db, found)
        ids = Projects.load(db).ids_of(project) if project else []
        its_folders = [it.sighting.folder for it in registry.sightings(db) if it.project in ids]
        if isinstance(found, Path):
            its_folders = [str(found.resolve()), *its_folders]
        ended = [it for it in off if str(it) in its_folders or places.locate(str(it)).workspace in its_folders]
        asked = its_folders[:1] if isinstance(found, Path) else its_folders
        for around in (it for it in off if it not in ended):
            if asked and all(Path(it).is_relative_to(around) for it in asked):
                raise HiloError(f"That lies in {around}, which is excluded.", f"Run `hilo project include {around}`.")
        if not ended and not (project and project.excluded):
            raise HiloError(f"{name_or_folder[:200]} is not excluded.", "`hilo project list` shows what is.")
        with transaction(db):
            for folder in ended:
                exclusions.include_folder(db, folder)
            if project:
                exclusions.include_project(db, project)
    return Excluded(project.name if project else None, str(ended[0]) if ended else None)


def exclusion_at(home: Home, folder: str) -> Excluded | None:
    """What takes a folder off the record, if anything does. Nothing is recorded."""
    with database.connect(home) as db:
        if not exclusions.every(db):
            return None
        place, project = places.locate(folder), _known_at(home, db, Path(folder))
        around = [it for it in exclusions.excluded_folders(db) if place.is_within(it)]
        name = project.name if project and project.excluded else None
        # The widest exclusion is the one that has to be ended.
        if around and (not name or str(min(around)) != place.workspace):
            return Excluded(None, str(min(around)))
        return Excluded(name, None) if name else None


def folders_off_the_record(home: Home) -> list[Path]:
    """The excluded folders, and every folder of an excluded project."""
    with database.connect(home) as db:
        known = Projects.load(db)
        of_projects = (Path(it.sighting.folder) for it in registry.sightings(db) if known.by_id[it.project].excluded)
        return [*exclusions.excluded_folders(db), *of_projects]


def carry_over(old: Home, new: Home) -> None:
    """Exclude in a restored home what the home that it replaces excludes. A backup may be from before that."""
    try:
        with closing(database.read_only(old.database_file)) as was:
            known, off = Projects.load(was), exclusions.excluded_folders(was)
            seen = [it.sighting for it in registry.sightings(was) if known.by_id[it.project].excluded]
    except sqlite3.Error:
        return  # the database is damaged, which the restore reports, or is from before projects
    with database.connect(new) as db:
        for folder in off:
            exclusions.exclude_folder(db, folder)
        for sighting in seen:
            exclusions.exclude_project(db, catalog.get(db, registry.record(db, sighting, repositories.has_left)))


def _only_in(db: Database, folder: Path) -> set[Project]:
    known, inside, outside = Projects.load(db), set[Project](), set[Project]()
    for it in registry.sightings(db):
        if Path(it.sighting.folder).is_relative_to(folder):
            inside.add(known.by_id[it.project])
        elif not repositories.has_left(it.sighting):
            outside.add(known.by_id[it.project])
    return inside - outside


def _hold_back(db: Database, excluded: Collection[Project], folder: Path | None) -> None:
    """Skip the messages from there that still wait, so that no model is sent them."""
    ids = {its_id for its_id, it in Projects.load(db).by_id.items() if it.id in {each.id for each in excluded}}
    waits = "state = 'pending' OR (is_held AND state = 'skipped')"
    waiting = db.execute(f"SELECT seq, project, workspace FROM messages WHERE {waits}").fetchall()
    is_there = cache(lambda place: bool(folder and place and Path(place).is_relative_to(folder)))
    messages.skip(db, (seq for seq, its_id, place in waiting if its_id in ids or is_there(place)))


def _project_or_folder(db: Database, given: str) -> Project | Path:
    known, folder = Projects.load(db), places.absolute(given)
    if known.named(given) or not given.strip() or not ("/" in given or places.is_folder(folder)):
        return known.require(given)
    return Path(folder) if places.is_folder(folder) else known.by_folder.get(folder, Path(folder))


def _known_at(home: Home, db: Database, folder: Path) -> Project | None:
    sighting = projects.sighting_of(home, places.locate(str(folder)))
    project = projects.recognised(db, sighting) if sighting else None
    return project if project and project.id else None


def _messages_of(db: Database, project: Project) -> int:
    counted = "SELECT count(*) FROM messages WHERE project = ? AND text <> ''"
    return sum(db.execute(counted, (it,)).fetchone()[0] for it in Projects.load(db).ids_of(project))
