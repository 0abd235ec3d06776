"""The project that a session is in, among the others. What is pushed at a session is of that project, or general."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from hilo.errors import HiloError
from hilo.home import database
from hilo.memory.paths import folded
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import FOLDER, Label
from hilo.memory.tree import Tree
from hilo.memory.view import View

# Seconds. A hook has one second in all, so it does not wait long for a busy database.
DATABASE_WAIT = 0.2


class _AnyProjects(Projects):
    """Stands in while the database cannot be read. Every label counts, so that none is taken for general."""

    def named(self, name: str) -> Project | None:
        return Project(0, name) if name else None


@dataclass(frozen=True)
class Surroundings:
    view: View
    projects: Projects
    _folders: dict[Tree, list[str]] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, view: View) -> Self:
        with suppress(HiloError), database.connect(view.home, DATABASE_WAIT) as db:
            return cls(view, Projects.load(db))
        return cls(view, _AnyProjects({}, {}))

    @property
    def ids(self) -> list[int]:
        """The ids that the messages and handovers of the session's project may bear."""
        return self.projects.ids_of(self.view.project) if self.view.project else []

    @property
    def has_others(self) -> bool:
        return isinstance(self.projects, _AnyProjects) or not all(map(self.is_here, self.projects))

    def is_here(self, project: Project | None) -> bool:
        # By name, since a project that could not be looked up in time has no id.
        here = self.view.project
        return bool(here and project and folded(here.name) == folded(project.name))

    def is_elsewhere(self, label: Label) -> bool:
        return (project := label.project(self.projects)) is not None and not self.is_here(project)

    def folders(self, tree: Tree) -> list[str]:
        """The tree's folders for the session's project. After a merge there may be several."""
        if self.view.project and tree not in self._folders:
            tops = (it for it in names_in(tree, "") if folded(it) == FOLDER)
            found = (f"{top}/{it}" for top in tops for it in names_in(tree, top) if folded(it) in self._own_names)
            self._folders[tree] = list(found)
        return self._folders.get(tree, [])

    @cached_property
    def _own_names(self) -> set[str]:
        """The present and earlier names of the session's project."""
        if not (here := self.view.project and self.projects.named(self.view.project.name)):
            return set()
        return {folded(here.name), *(name for name, it in self.projects.by_name.items() if it.id == here.id)}

    def notes_named(self, tree: Tree, name: str) -> list[str]:
        """The notes of that name in the project's folders, in any letter case."""
        found = ((folder, it) for folder in self.folders(tree) for it in names_in(tree, folder))
        return [f"{folder}/{it}" for folder, it in found if folded(it) == folded(name)]


def names_in(tree: Tree, folder: str) -> list[str]:
    """What a folder of the notes holds, or nothing if it cannot be listed."""
    try:
        return sorted(os.listdir(tree.memory / folder))  # noqa: PTH208  # Paths would cost more than the listing
    except OSError:
        return []
