"""Lessons: corrections, and what worked or failed. Each is a note in a lessons/ folder, or a dated bullet in one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from hilo.errors import HiloError
from hilo.memory.memories import LESSONS, parse
from hilo.memory.paths import folded, is_contents_page, is_markdown
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import FOLDER, labels_by_line
from hilo.memory.scopes import Scope, labelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.recall.frames import as_data, one_line
from hilo.recall.sections import Section
from hilo.recall.strength import boosts_for
from hilo.recall.surroundings import Surroundings, names_in
from hilo.text import dates
from hilo.text.conflicts import IN_CONFLICT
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
    project: str | None = None
    in_conflict: bool = False

    @property
    def cited(self) -> str:
        return place(labelled(self.tree, self.path), self.start_line, self.end_line)

    def bullet(self, room: int, *, with_project: bool = True) -> str:
        project = with_project and self.project and f"project {self.project}"
        source = ", ".join(it for it in (self.cited, project, self.in_conflict and IN_CONFLICT) if it)
        return f"- {self.date}: {one_line(self.text, room)} ({source})"


# Whether the lessons of a project are wanted. None stands for the general ones.
Wanted = Callable[[Project | None], bool]


def strongest(view: View, limit: int) -> list[Lesson]:
    """The lessons of the most used notes first, of every project. Among equals, the newest comes first."""
    return _strongest(Surroundings.of(view), limit, _any)


def count_in(tree: Tree, projects: Projects) -> int:
    return sum(len(_lessons_in(tree, path, projects, _any, masked=False)) for path in _paths(tree, projects, _any))


def general_section(around: Surroundings) -> Section | None:
    found = _strongest(around, IN_CONTEXT, lambda project: project is None)
    return _section("lessons", "# Lessons from earlier work (history)", found)


def project_section(around: Surroundings) -> Section | None:
    found = _strongest(around, IN_CONTEXT, around.is_here)
    return _section("project-lessons", "# Lessons from earlier work on this project (history)", found)


def _section(name: str, title: str, lessons: list[Lesson]) -> Section | None:
    lines = (as_data(it.bullet(_LINE_CHARS, with_project=False)) for it in lessons)
    return Section(name, title, "\n".join(lines), 'workspace_memory_browse("lessons")') if lessons else None


def _any(_: Project | None) -> bool:
    return True


def _strongest(around: Surroundings, limit: int, wanted: Wanted) -> list[Lesson]:
    view, projects, boosts = around.view, around.projects, boosts_for(around.view)
    found = [
        replace(lesson, strength=round(boosts.get(labelled(tree.scope, path), 1), 4))
        for tree in view.trees.values()
        for path in _paths(tree, projects, wanted)
        for lesson in _lessons_in(tree, path, projects, wanted, masked=False)
    ]
    found.sort(key=lambda lesson: (lesson.strength, lesson.date, lesson.start_line), reverse=True)
    # Looking for credentials is most of the work, so only the chosen lessons' notes are masked.
    notes = {(lesson.tree, lesson.path) for lesson in found[:limit]}
    texts = {
        (scope, path, it.start_line): it.text
        for scope, path in notes
        for it in _lessons_in(view.trees[scope], path, projects, wanted, masked=True)
    }
    return [replace(it, text=text) for it in found[:limit] if (text := texts.get((it.tree, it.path, it.start_line)))]


def _paths(tree: Tree, projects: Projects, wanted: Wanted) -> Iterator[str]:
    """The notes in lessons/, and in the lessons/ or lessons.md of each wanted project's folder."""
    at_top = names_in(tree, "")
    places = [it for it in at_top if folded(it) == LESSONS]
    for top in (it for it in at_top if folded(it) == FOLDER):
        folders = (f"{top}/{it}" for it in names_in(tree, top) if (project := projects.named(it)) and wanted(project))
        within = ((folder, it) for folder in folders for it in names_in(tree, folder))
        places += (f"{folder}/{it}" for folder, it in within if folded(it).removesuffix(".md") == LESSONS)
    for its_place in places:
        below = (file.relative_to(tree.memory).as_posix() for file in sorted((tree.memory / its_place).rglob("*")))
        yield from (path for path in (its_place, *below) if is_markdown(path) and not is_contents_page(path))


def _lessons_in(tree: Tree, path: str, projects: Projects, wanted: Wanted, masked: bool) -> list[Lesson]:
    try:
        text = (tree.read(path) if masked else plain(tree.read_exact(path) or "")) or ""
        saved = datetime.fromtimestamp(tree.file(path).stat().st_mtime, UTC).date()
    except (HiloError, FileNotFoundError):
        return []  # search and the index name a note that cannot be read
    labels = labels_by_line(path, text)
    if not any(wanted(it.project(projects)) for it in labels.labels):
        return []
    # Most projects have no lessons yet, and their starts should not wait for the markdown parser.
    from hilo.index.passages import gist, passages, unmarked

    said = [it for it in passages(path, text) if not it.signpost]
    if said and (memory := parse(text)):
        said = [said[0]._replace(end_line=said[-1].end_line, text=memory.text)]
    dated = [it for it in said if dates.split_leading_date(unmarked(it.text))[0]]
    bullets = [it for it in said if unmarked(it.text) != it.text]
    chosen = dated or (bullets if len(bullets) == len(said) else said[:1])
    return [
        Lesson(
            *(tree.scope, path, it.start_line, it.end_line, gist(it.text), str(it.date or saved)),
            strength=1,
            project=project.name if project else None,
            in_conflict=it.in_conflict,
        )
        for it in chosen
        if wanted(project := labels.at(it.start_line).project(projects))
    ]
