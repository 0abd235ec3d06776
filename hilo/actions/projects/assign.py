"""Labelling existing notes with a project, and proposing labels from the messages behind their lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hilo.capture.projects import chosen
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.index.passages import gist
from hilo.memory import paths, reversal, revisions
from hilo.memory.changes import PROJECT, Change, Draft
from hilo.memory.history import origins
from hilo.memory.history.ledger import readable_notes
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import GENERAL, label_of, labels_by_line
from hilo.memory.projects.relabelling import with_label
from hilo.memory.references import spellings
from hilo.memory.tree import CONTENTS_PAGE, ROOT_NOTES, Tree
from hilo.memory.view import View
from hilo.text import front_matter
from hilo.text.display import count
from hilo.text.lines import plain


@dataclass(frozen=True)
class Assigned:
    # The project, or `general`, of each note that changes.
    notes: dict[str, str]
    revision: int | None = None


@dataclass(frozen=True)
class Proposal:
    """A general note with lines that were said in a project."""

    path: str
    # The label that fits the whole note. None where the note is mixed, or is one that cannot bear a label.
    project: str | None
    # The numbers of the lines that came from each project.
    lines: dict[str, list[int]]
    # How many lines came from outside any project, are about the owner, or have no message behind them.
    other_lines: int


def assign(view: View, given: Sequence[str], name_or_folder: str, *, dry_run: bool = False) -> Assigned:
    """Label notes, or all the notes of folders, by their front matter. No note moves."""
    project = destination(view, name_or_folder)
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        notes = readable_notes(db, view.tree)[0]
        wanted = {path: project for it in given for path in _notes_at(view.tree, notes, it)}
        return _label(db, view, trees, notes, wanted, dry_run)


def destination(view: View, name_or_folder: str) -> Project | None:
    """The project that notes are to belong to, or None for `general`."""
    is_general = name_or_folder.strip().casefold() == GENERAL
    project = None if is_general else chosen(view, name_or_folder, of_anyone=True)
    if project and not project.id:
        raise UsageError(f"{name_or_folder[:200]} is excluded, and is no project.", "See `hilo project list`.")
    return project


def require_not_for_every_session(tree: Tree, path: str) -> None:
    if _is_for_every_session(tree, path):
        raise UsageError(
            f"{path} is given to every session, and cannot belong to a project.",
            "Move a project's lines to projects/NAME/INSTRUCTIONS.md or projects/NAME/INDEX.md.",
        )


def propose(view: View) -> list[Proposal]:
    with database.connect(view.home) as db, reversal.up_to_date(db, view):
        return list(_proposals(db, view.tree, readable_notes(db, view.tree)[0]))


def assign_proposed(view: View, *, dry_run: bool = False) -> Assigned:
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        notes, projects = readable_notes(db, view.tree)[0], Projects.load(db)
        wanted = {it.path: projects.named(it.project) for it in _proposals(db, view.tree, notes) if it.project}
        return _label(db, view, trees, notes, wanted, dry_run)


def _label(
    db: Database,
    view: View,
    trees: dict[str, Tree],
    notes: Mapping[str, str],
    wanted: Mapping[str, Project | None],
    dry_run: bool,
) -> Assigned:
    projects = Projects.load(db)
    labels = {
        path: project.name if project else GENERAL
        for path, project in wanted.items()
        if any(it.project(projects) != project for it in labels_by_line(path, notes[path]).labels)
    }
    if dry_run or not labels:
        return Assigned(labels)
    changes = [Change(view.tree.id, path, notes[path], with_label(notes[path], name)) for path, name in labels.items()]
    names = ", ".join(sorted(set(labels.values())))
    draft = Draft(PROJECT, f"Labelled {count(len(labels), 'note')}: {names}.", changes, owner=view.agent.tree.id)
    return Assigned(labels, revisions.commit(db, trees, draft))


def _notes_at(tree: Tree, notes: Mapping[str, str], given: str) -> list[str]:
    path = paths.checked(given.removeprefix(f"{tree.memory}/"))
    for spelling in map(paths.folded, spellings(path)):
        if found := [it for it in notes if f"{paths.folded(it)}/".startswith(f"{spelling}/")]:
            require_not_for_every_session(tree, found[0])
            return found
    raise HiloError(f"There is no note or folder {path}.", "Nothing was changed. Name it as `hilo search` does.")


def _is_for_every_session(tree: Tree, path: str) -> bool:
    return path in (CONTENTS_PAGE, *map(tree.root_note_path, ROOT_NOTES))


def _proposals(db: Database, tree: Tree, notes: Mapping[str, str]) -> Iterator[Proposal]:
    from hilo.rules.about_owner import is_about_owner

    projects = Projects.load(db)
    said_in = _projects_behind_lines(db, tree, projects)
    for path, text in sorted(notes.items()):
        if label_of(path, text).in_front_matter == GENERAL or paths.is_contents_page(path):
            continue
        labels, lines, others = labels_by_line(path, text), defaultdict[str, list[int]](list), Counter[str]()
        for number, line in _statements(plain(text)):
            origin = origins.recorded(db, tree.id, path, line)
            sources = said_in.get(origin.first_digest if origin else origins.digest(line), set())
            if labels.at(number).project(projects):
                others["labelled"] += 1
            elif len(sources) == 1 and (project := next(iter(sources))) and not is_about_owner(gist(line)):
                lines[project.name].append(number)
            else:
                others["general" if sources else "unknown"] += 1
        if lines:
            # A label hides the whole note from other projects' sessions, so one general line is enough to hold it back.
            name, its_lines = next(iter(lines.items()))
            is_whole = len(lines) == 1 and others.total() == others["unknown"] <= len(its_lines)
            fits = is_whole and not _is_for_every_session(tree, path)
            yield Proposal(path, name if fits else None, dict(lines), others["general"] + others["unknown"])


def _projects_behind_lines(db: Database, tree: Tree, projects: Projects) -> dict[int, set[Project | None]]:
    """The projects of the messages that were quoted for each line, by the line's digest."""
    found = defaultdict[int, set[Project | None]](set)
    rows = db.execute(
        "SELECT line, project FROM line_sources JOIN messages ON seq = message WHERE tree = ?", (tree.id,)
    )
    for line, its_id in rows:
        found[origins.digest(line)].add(projects.get(its_id))
    return found


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """The lines that say something, with their numbers: no front matter, heading, comment or blank line."""
    body = front_matter.fields_and_body(text)[1]
    for number, line in enumerate(body.split("\n"), text.count("\n") - body.count("\n") + 1):
        if any(it.isalnum() for it in line) and not line.lstrip().startswith(("#", "<!--")):
            yield number, line
