"""Which project a note belongs to."""

import re
from bisect import bisect_right
from typing import NamedTuple

from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.folder_names import AUTO_MEMORY, SAID_IN
from hilo.text import front_matter

FOLDER = "projects"
GENERAL = "general"

_SECTION = re.compile(r"^##?[ \t]+(.*)", re.MULTILINE)


class Label(NamedTuple):
    """The names that a note bears, known or not. An index can keep them, since they depend on the note alone."""

    in_front_matter: str = ""
    of_folder: str = ""
    # One of `folder_names.names_of`: the heading of a section, or the folder of adopted auto-memory.
    of_origin: str = ""

    def project(self, projects: Projects) -> Project | None:
        if self.in_front_matter == GENERAL:
            return None
        named = projects.named(self.in_front_matter) or projects.named(self.of_folder)
        return named or (projects.by_folder_name.get(self.of_origin) if self.of_origin else None)


class LineLabels(NamedTuple):
    """A note's labels, each with the line from which it holds."""

    first_lines: list[int]
    labels: list[Label]

    def at(self, line: int) -> Label:
        return self.labels[bisect_right(self.first_lines, line) - 1]


def label_of(path: str, text: str) -> Label:
    stated = front_matter.values(front_matter.fields_and_body(text)[0]).get("project", "")
    top, *rest = path.casefold().split("/")
    adopted = "/".join(path.split("/")[:2]) if top == AUTO_MEMORY and len(rest) > 1 else ""
    return Label(stated.casefold(), rest[0] if top == FOLDER and len(rest) > 1 else "", adopted)


def labels_by_line(path: str, text: str) -> LineLabels:
    """The note's label, and those of the sections in which earlier releases kept what was said in each project."""
    whole = label_of(path, text)
    found, line, counted = LineLabels([1], [whole]), 1, 0
    for heading in _SECTION.finditer(text) if SAID_IN in text else ():
        line, counted = line + text.count("\n", counted, heading.start()), heading.start()
        title = re.sub(r"\\(\W)", r"\1", heading[1].strip())
        found.first_lines.append(line)
        found.labels.append(whole._replace(of_origin=title) if title.startswith(f"{SAID_IN} ") else whole)
    return found


def without_project_name(path: str, projects: Projects | None = None) -> str:
    """The path less the folder that is named after a project. With `projects`, it must be one of those."""
    label = label_of(path, "")
    is_named = any(label) if projects is None else label.project(projects)
    return path.split("/", 2)[2] if is_named else path


def folder_of(project: Project) -> str:
    return f"{FOLDER}/{project.name}"


def contents_page_of(project: Project) -> str:
    return f"{folder_of(project)}/INDEX.md"


def instructions_of(project: Project) -> str:
    """The note that holds the project's standing instructions, as PROFILE.md holds the general ones."""
    return f"{folder_of(project)}/INSTRUCTIONS.md"
