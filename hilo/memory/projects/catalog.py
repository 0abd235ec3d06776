"""The projects that a home knows."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from unicodedata import normalize

from hilo.errors import UsageError
from hilo.home.database import Database
from hilo.memory.projects.folder_names import names_of

_TABLES_AS_JSON = """SELECT
    (SELECT json_group_array(json_array(id, name, excluded, merged_into)) FROM projects),
    (SELECT json_group_array(json_array(name, project)) FROM project_names),
    (SELECT json_group_array(json_array(id, folder, project)) FROM project_sightings)"""


@dataclass(frozen=True)
class Project:
    """The id is 0 for a project that is not on record: its folder is excluded, or the database was busy."""

    id: int
    name: str
    excluded: bool = False


@dataclass(frozen=True)
class Projects:
    """Earlier names, and the ids of merged projects, lead to the project as it is now."""

    by_id: dict[int, Project]
    by_name: dict[str, Project]
    by_folder: dict[str, Project] = field(default_factory=dict)

    @classmethod
    def load(cls, db: Database) -> "Projects":
        """Every search and prompt loads them, so they are built anew only when a table has changed."""
        return cls._from_tables(*db.execute(_TABLES_AS_JSON).fetchone())

    @classmethod
    @lru_cache(maxsize=1)
    def _from_tables(cls, projects: str, names: str, sightings: str) -> "Projects":
        rows = {row[0]: row for row in sorted(json.loads(projects), reverse=True)}
        by_id = {}
        for its_id, row in rows.items():
            while row[3]:
                row = rows[row[3]]
            by_id[its_id] = Project(row[0], row[1], bool(row[2]))
        earlier = {name: by_id[it] for name, it in json.loads(names)}
        merged = {row[1].casefold(): by_id[its_id] for its_id, row in rows.items() if row[3]}
        present = {it.name.casefold(): it for it in by_id.values()}
        # A folder that was used again stands for its first project, since only older notes are labelled by folder.
        seen = sorted(json.loads(sightings), reverse=True)
        return cls(by_id, merged | earlier | present, {folder: by_id[it] for _, folder, it in seen})

    @cached_property
    def by_folder_name(self) -> dict[str, Project | None]:
        """The project behind each short name of a folder, or None where two projects share the name."""
        found: dict[str, Project | None] = {}
        for folder, project in self.by_folder.items():
            for name in names_of(folder):
                found[name] = project if found.get(name, project) == project else None
        return found

    def __iter__(self) -> Iterator[Project]:
        """The newest first."""
        return (project for its_id, project in self.by_id.items() if its_id == project.id)

    def get(self, its_id: int | None) -> Project | None:
        return None if its_id is None else self.by_id.get(its_id)

    def ids_of(self, project: Project) -> list[int]:
        """Every id that the project's messages and handovers may bear."""
        return [its_id for its_id, it in self.by_id.items() if it.id == project.id]

    def named(self, name: str) -> Project | None:
        return self.by_name.get(normalize("NFC", name.strip()).casefold())

    def require(self, name: str, suggested: Iterable[Project] | None = None) -> Project:
        """The project of that name. The error lists the near names, of those `suggested` or else of all."""
        if project := self.named(name):
            return project
        from difflib import get_close_matches

        wanted = name[:200].strip().casefold()
        offered = {it.name.casefold(): it.name for it in (self if suggested is None else suggested)}
        near = [*get_close_matches(wanted, offered), *(it for it in offered if len(wanted) > 2 and wanted in it)]
        hint = f"Did you mean {' or '.join(offered[it] for it in list(dict.fromkeys(near))[:5])}? " if near else ""
        raise UsageError(f"There is no project named {name[:80]!r}.", f"{hint}`hilo project list` shows them all.")


def get(db: Database, its_id: int) -> Project:
    """One project as it is now, without loading the others."""
    name, excluded, merged_into = db.execute(
        "SELECT name, excluded, merged_into FROM projects WHERE id = ?", (its_id,)
    ).fetchone()
    return get(db, merged_into) if merged_into else Project(its_id, name, bool(excluded))
