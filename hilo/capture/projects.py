"""The project that a folder, a name or a request stands for."""

from pathlib import Path

from hilo.capture.places import locate
from hilo.errors import UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.projects import registry
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.view import View


def of_folder(db: Database, folder: str | None) -> Project | None:
    """The project of any folder inside it, which need not exist. A project is recorded when it is first seen."""
    return registry.project_at(db, locate(folder).workspace) if folder else None


def chosen(view: View, name_or_folder: str) -> Project:
    """The project that `--project` names. The error for an unknown name lists the near ones."""
    with database.connect(view.home) as db:
        projects = Projects.load(db)
        folder = Path(view.folder, Path(name_or_folder).expanduser())
        if "/" not in name_or_folder and (projects.named(name_or_folder) or not folder.is_dir()):
            return projects.require(name_or_folder)
        if project := of_folder(db, str(folder.absolute())):
            return project
    raise UsageError(f"{folder} is no project's folder.", "`hilo project list` shows the projects.")


def known_to(db: Database, view: View) -> list[Project]:
    """The projects that a caller may be told of, the most recently used first."""
    return list(Projects.load(db))
