"""Lessons: corrections, and what worked or failed. Each is a note in lessons/, or a dated bullet in one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from hilo.errors import HiloError
from hilo.index.passages import gist, passages, unmarked
from hilo.memory.memories import LESSONS, parse
from hilo.memory.paths import folded, is_contents_page, is_markdown
from hilo.memory.scopes import Scope, labelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.recall.frames import as_data, one_line
from hilo.recall.sections import Section
from hilo.recall.strength import boosts_for
from hilo.text import dates
from hilo.text.display import place
from hilo.text.lines import plain

IN_CONTEXT = 10
_LINE_CHARS = 300


@dataclass(frozen=True)
class Lesson:
    tree: Scope
    path: str
    start_line: int
    end_line: int
    text: str
    date: str
    strength: float

    @property
    def cited(self) -> str:
        return place(labelled(self.tree, self.path), self.start_line, self.end_line)

    def bullet(self, room: int) -> str:
        return f"- {self.date}: {one_line(self.text, room)} ({self.cited})"


def strongest(view: View, limit: int) -> list[Lesson]:
    """The lessons of the most used notes first. Among equals, the newest comes first."""
    boosts = boosts_for(view)
    found = [
        lesson
        for tree in view.trees.values()
        for path in _paths(tree)
        for lesson in _lessons_in(tree, path, boosts.get(labelled(tree.scope, path), 1), masked=False)
    ]
    found.sort(key=lambda lesson: (lesson.strength, lesson.date, lesson.start_line), reverse=True)
    # Looking for credentials is most of the work, so only the chosen lessons' notes are masked.
    notes = {(lesson.tree, lesson.path) for lesson in found[:limit]}
    texts = {
        (scope, path, it.start_line): it.text
        for scope, path in notes
        for it in _lessons_in(view.trees[scope], path, 1, masked=True)
    }
    return [replace(it, text=text) for it in found[:limit] if (text := texts.get((it.tree, it.path, it.start_line)))]


def count_in(tree: Tree) -> int:
    return sum(len(_lessons_in(tree, path, 1, masked=False)) for path in _paths(tree))


def section(lessons: list[Lesson]) -> Section | None:
    lines = (as_data(it.bullet(_LINE_CHARS)) for it in lessons)
    title = "# Lessons from earlier work (history)"
    return Section("lessons", title, "\n".join(lines), 'workspace_memory_browse("lessons")') if lessons else None


def _paths(tree: Tree) -> Iterator[str]:
    for folder in tree.memory.glob("*"):
        if folded(folder.name) == LESSONS:
            found = (file.relative_to(tree.memory).as_posix() for file in sorted(folder.rglob("*")))
            yield from (path for path in found if is_markdown(path) and not is_contents_page(path))


def _lessons_in(tree: Tree, path: str, strength: float, masked: bool) -> list[Lesson]:
    try:
        text = (tree.read(path) if masked else plain(tree.read_exact(path) or "")) or ""
        saved = datetime.fromtimestamp(tree.file(path).stat().st_mtime, UTC).date()
    except (HiloError, FileNotFoundError):
        return []  # search and the index name a note that cannot be read
    said = [it for it in passages(path, text) if not it.signpost]
    if said and (memory := parse(text)):
        said = [said[0]._replace(end_line=said[-1].end_line, text=memory.text)]
    dated = [it for it in said if dates.split_leading_date(unmarked(it.text))[0]]
    bullets = [it for it in said if unmarked(it.text) != it.text]
    chosen = dated or (bullets if len(bullets) == len(said) else said[:1])
    return [
        Lesson(tree.scope, path, it.start_line, it.end_line, gist(it.text), str(it.date or saved), round(strength, 4))
        for it in chosen
    ]
