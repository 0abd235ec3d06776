"""Which project a note belongs to."""

from typing import NamedTuple

from hilo.memory.projects.catalog import Project, Projects
from hilo.text import front_matter

FOLDER = "projects"
GENERAL = "general"


class Label(NamedTuple):
    """The names that a note bears, known or not. An index can keep them, since they depend on the note alone."""

    in_front_matter: str = ""
    of_folder: str = ""

    def project(self, projects: Projects) -> Project | None:
        if self.in_front_matter == GENERAL:
            return None
        return projects.named(self.in_front_matter) or projects.named(self.of_folder)


def label_of(path: str, text: str) -> Label:
    stated = front_matter.values(front_matter.fields_and_body(text)[0]).get("project", "")
    top, *rest = path.casefold().split("/")
    return Label(stated.casefold(), rest[0] if top == FOLDER and len(rest) > 1 else "")


def folder_of(project: Project) -> str:
    return f"{FOLDER}/{project.name}"


def contents_page_of(project: Project) -> str:
    return f"{folder_of(project)}/INDEX.md"


def instructions_of(project: Project) -> str:
    """The note that holds the project's standing instructions, as PROFILE.md holds the general ones."""
    return f"{folder_of(project)}/INSTRUCTIONS.md"
