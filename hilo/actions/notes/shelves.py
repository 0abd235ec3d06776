"""A tree's notes by folder and by project, for browsing. Titles are read only for the notes that are shown."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from hilo.actions.notes.browse import Topic, labels_in, topic_of
from hilo.memory import memories, memos
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.tree import Tree

_LAST = (f"{memories.FOLDER}/", "daily/")


@dataclass(frozen=True)
class Shelf:
    """A folder's notes at any depth, and its own folders with how many notes each holds."""

    paths: list[str] = field(default_factory=list)
    folders: list[tuple[str, int]] = field(default_factory=list)


def in_folder(tree: Tree, folder: str) -> Shelf:
    """`folder` is spelled as on disk, with no slash at its end. It is empty for all notes."""
    return memos.kept(tree, "folders", lambda: _by_folder(memos.listing(tree).notes)).get(folder, Shelf())


def of_project(tree: Tree, projects: Projects, project: Project | None) -> list[str]:
    """The notes with lines of that project, or with general ones."""

    def by_project() -> dict[Project | None, list[str]]:
        found = defaultdict[Project | None, list[str]](list)
        labels = memos.of_each_note(tree, "labels", partial(labels_in, tree))
        for path in sorted(labels, key=_order):
            for it in {label.project(projects) for label in labels[path]}:
                found[it].append(path)
        return found

    return memos.kept(tree, "projects", by_project, projects).get(project, [])


def titled(tree: Tree, projects: Projects, paths: Iterable[str]) -> list[Topic]:
    known = memos.kept(tree, "topics", dict[str, Topic], projects)
    return [known.get(path) or known.setdefault(path, topic_of(tree, path, projects)) for path in paths]


def _by_folder(notes: Iterable[str]) -> dict[str, Shelf]:
    below, inner = defaultdict[str, list[str]](list), defaultdict[str, Counter[str]](Counter)
    for path in sorted(notes, key=_order):
        below[folder := ""].append(path)
        for name in path.split("/")[:-1]:
            inner[folder][name] += 1
            below[folder := f"{folder}/{name}".removeprefix("/")].append(path)
    return {it: Shelf(below[it], sorted(inner[it].items(), key=lambda pair: pair[0].casefold())) for it in below}


def _order(path: str) -> tuple[bool, list[str], str]:
    """A folder's own notes come before those of its folders. Small memories and daily notes come last."""
    *folders, name = path.casefold().split("/")
    return path.startswith(_LAST), folders, name
