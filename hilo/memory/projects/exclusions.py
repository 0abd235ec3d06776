"""The projects and folders that are off the record, and when they were."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hilo import clock
from hilo.home.database import Database, transaction
from hilo.memory.projects import catalog, folders, registry
from hilo.memory.projects.catalog import Project, Projects


@dataclass(frozen=True)
class Exclusion:
    """Of a project, by its id, or of a folder with all that lies in it."""

    project: int | None
    folder: Path | None
    started_at: datetime
    ended_at: datetime | None

    def holds_at(self, moment: datetime | None) -> bool:
        """An exclusion that lasts holds for all time, and one that has ended for what was said while it lasted."""
        return self.ended_at is None or (moment is not None and self.started_at <= moment <= self.ended_at)


def every(db: Database) -> list[Exclusion]:
    return [
        Exclusion(project, folder and _spelled_out(folder), _moment(started), ended and _moment(ended))
        for project, folder, started, ended in db.execute("SELECT * FROM exclusions")
    ]


def excluded_folders(db: Database) -> list[Path]:
    return [it.folder for it in every(db) if it.folder and it.ended_at is None]


def exclude_project(db: Database, project: Project, at: datetime | None = None) -> None:
    if not project.excluded:
        with transaction(db):
            registry.set_excluded(db, project, True)
            start = "INSERT INTO exclusions (project, started_at) VALUES (?, ?)"
            db.executemany(start, ((it, clock.stamp(at)) for it in Projects.load(db).ids_of(project)))


def include_project(db: Database, project: Project) -> None:
    with transaction(db):
        registry.set_excluded(db, project, False)
        end = "UPDATE exclusions SET ended_at = ? WHERE project = ? AND ended_at IS NULL"
        db.executemany(end, ((clock.stamp(), it) for it in Projects.load(db).ids_of(project)))


def exclude_folder(db: Database, folder: Path, with_projects: Iterable[Project] = ()) -> None:
    """The projects get the folder's own start, by which `include_folder` knows them from any excluded before."""
    with transaction(db):
        now = clock.now()
        if folder not in excluded_folders(db):
            db.execute("INSERT INTO exclusions (folder, started_at) VALUES (?, ?)", (_stored(folder), clock.stamp(now)))
        for project in with_projects:
            exclude_project(db, project, now)


def include_folder(db: Database, folder: Path) -> None:
    with transaction(db):
        lasting = [it for it in every(db) if it.ended_at is None]
        starts = {it.started_at for it in lasting if it.folder == folder}
        for its_id in (it.project for it in lasting if it.project and it.started_at in starts):
            include_project(db, catalog.get(db, its_id))
        end = "UPDATE exclusions SET ended_at = ? WHERE folder IN (?, ?) AND ended_at IS NULL"
        db.execute(end, (clock.stamp(), _stored(folder), str(folder)))


def _stored(folder: Path) -> str:
    """A folder in the home folder is kept relative to it, so that a restore under another one still excludes it."""
    home = folders.own_home()
    return f"~/{folder.relative_to(home)}" if folder.is_relative_to(home) else str(folder)


def _spelled_out(stored: str) -> Path:
    return Path(folders.own_home(), stored.removeprefix("~/"))


def _moment(stored: str) -> datetime:
    return datetime.fromisoformat(stored)
