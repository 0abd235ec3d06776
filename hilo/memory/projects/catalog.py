"""The projects that a home knows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Self

from hilo.errors import UsageError
from hilo.home.database import Database
from hilo.memory.projects.folder_names import names_of


@dataclass(frozen=True)
class Project:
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
    def load(cls, db: Database) -> Self:
        rows = db.execute(
            "SELECT seen.id, kept.id, kept.name, kept.excluded FROM projects AS seen"
            " JOIN projects AS kept ON kept.id = coalesce(seen.merged_into, seen.id) ORDER BY kept.seen_at DESC"
        )
        by_id = {seen: Project(kept, name, bool(excluded)) for seen, kept, name, excluded in rows}
        by_name = {name: by_id[it] for name, it in db.execute("SELECT name, project FROM project_names")}
        by_folder = {folder: by_id[it] for folder, it in db.execute("SELECT folder, project FROM project_folders")}
        return cls(by_id, by_name, by_folder)

    @cached_property
    def by_folder_name(self) -> dict[str, Project | None]:
        """The project behind each short name of a folder, or None where two projects share the name."""
        found: dict[str, Project | None] = {}
        for folder, project in self.by_folder.items():
            for name in names_of(folder):
                found[name] = project if found.get(name, project) == project else None
        return found

    def __iter__(self) -> Iterator[Project]:
        """The most recently used first."""
        return (project for its_id, project in self.by_id.items() if its_id == project.id)

    def get(self, its_id: int | None) -> Project | None:
        return None if its_id is None else self.by_id.get(its_id)

    def ids_of(self, project: Project) -> list[int]:
        """Every id that the project's messages and handovers may bear."""
        return [its_id for its_id, it in self.by_id.items() if it.id == project.id]

    def named(self, name: str) -> Project | None:
        return self.by_name.get(name.strip().casefold())

    def require(self, name: str) -> Project:
        if project := self.named(name):
            return project
        near = dict.fromkeys(self.by_name[it].name for it in get_close_matches(name[:200].casefold(), self.by_name))
        hint = f"Did you mean {' or '.join(near)}? " if near else ""
        raise UsageError(f"There is no project named {name[:80]!r}.", f"{hint}`hilo project list` shows them all.")
