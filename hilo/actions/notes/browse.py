"""Overviews of the trees that an agent sees."""

from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse

from hilo.capture.projects import known_to
from hilo.errors import HiloError
from hilo.home import database
from hilo.index.passages import gist
from hilo.memory import memories, paths
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import Label, label_of, labels_by_line
from hilo.memory.scopes import Scope, labelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.recall import file_sections
from hilo.recall.frames import one_line
from hilo.search import stamps
from hilo.text import conflicts
from hilo.text.lines import plain

_TITLE_CHARS = 100


@dataclass(frozen=True)
class Topic:
    tree: Scope
    path: str
    title: str
    project: str | None = None
    in_conflict: bool = False

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


def topics(view: View, folder: str = "", limit: int = 100, project: Project | None = None) -> tuple[list[Topic], int]:
    """The first notes with their titles, and how many there are. Without a folder, small memories come last."""
    start = f"{paths.folded(paths.checked(folder))}/" if folder.strip("/ ") else ""
    with stamps.reading(view) as stamper:
        projects = stamper.projects
    found = [
        (tree, path)
        for tree in view.trees.values()
        for path in sorted(tree.list().notes)
        if paths.folded(path).startswith(start) and not paths.is_contents_page(path)
        if project is None or project in _projects_in(tree, path, projects)
    ]
    found.sort(key=lambda note: note[1].startswith((f"{memories.FOLDER}/", "daily/")))
    return [topic_of(tree, path, projects) for tree, path in found[:limit]], len(found)


def note_counts(view: View) -> dict[Project, int]:
    """The projects that the caller has notes or conversations of, the most recently used first, with their notes."""
    with database.connect(view.home) as db:
        projects, counts = Projects.load(db), Counter(dict.fromkeys(known_to(db, view), 0))
    for tree in view.trees.values():
        for path in filterfalse(paths.is_contents_page, tree.list().notes):
            counts.update(it for it in _projects_in(tree, path, projects) if it and not it.excluded)
    return counts


def known_projects(view: View) -> Projects:
    """Every project, for the owner to choose from. There are none while the database is busy."""
    with stamps.reading(view) as stamper:
        return stamper.projects


def _projects_in(tree: Tree, path: str, projects: Projects) -> set[Project | None]:
    return {label.project(projects) for label in labels_in(tree, path)}


def labels_in(tree: Tree, path: str) -> list[Label]:
    try:
        text = plain(tree.read_exact(path) or "")
    except HiloError:
        text = ""  # its folder may still say whose it is
    return labels_by_line(path, text).labels


def topic_of(tree: Tree, path: str, projects: Projects) -> Topic:
    try:
        note = tree.read(path) or ""
    except HiloError as error:
        return Topic(tree.scope, path, error.cause)
    unmerged, project = conflicts.spans(note), label_of(path, note).project(projects)
    text = memories.said_in(conflicts.without_markers(note, unmerged))
    headings = (line[2:] for line in text.split("\n")[:40] if line.startswith("# "))
    opening = (line for line in file_sections.spoken_lines(text[:2_000]) if line.strip("- "))
    title = one_line(gist(next(headings, "") or next(opening, "")), _TITLE_CHARS)
    return Topic(tree.scope, path, title, project.name if project else None, bool(unmerged))
