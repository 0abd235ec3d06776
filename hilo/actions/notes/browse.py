"""Overviews of the trees that an agent sees."""

from dataclasses import dataclass

from hilo.errors import HiloError
from hilo.index.passages import gist
from hilo.memory import memories, paths
from hilo.memory.scopes import Scope, labelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.recall import file_sections
from hilo.recall.frames import one_line

_TITLE_CHARS = 100


@dataclass(frozen=True)
class Topic:
    tree: Scope
    path: str
    title: str

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


def topics(view: View, folder: str = "", limit: int = 100, contents_too: bool = False) -> tuple[list[Topic], int]:
    """The first notes with their titles, and how many there are. Without a folder, small memories come last."""
    start = f"{paths.folded(paths.checked(folder))}/" if folder.strip("/ ") else ""
    found = [
        (tree, path)
        for tree in view.trees.values()
        for path in sorted(tree.list().notes)
        if paths.folded(path).startswith(start) and (contents_too or not paths.is_contents_page(path))
    ]
    found.sort(key=lambda note: note[1].startswith((f"{memories.FOLDER}/", "daily/")))
    return [Topic(tree.scope, path, _title(tree, path)) for tree, path in found[:limit]], len(found)


def _title(tree: Tree, path: str) -> str:
    try:
        text = memories.said_in(tree.read(path) or "")
    except HiloError as error:
        return error.cause
    headings = (line[2:] for line in text.split("\n")[:40] if line.startswith("# "))
    opening = (line for line in file_sections.spoken_lines(text[:2_000]) if line.strip("- "))
    return one_line(gist(next(headings, "") or next(opening, "")), _TITLE_CHARS)
