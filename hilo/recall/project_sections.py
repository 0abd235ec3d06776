"""The sections about the session's project, and the list of projects for a session that is in none."""

from hilo.capture import projects
from hilo.home import database
from hilo.memory.paths import folded, is_markdown
from hilo.memory.projects.labels import contents_page_of, instructions_of, label_of
from hilo.memory.scopes import labelled
from hilo.memory.view import View
from hilo.recall.file_sections import spoken_lines
from hilo.recall.frames import as_data
from hilo.recall.pages import shown_page
from hilo.recall.sections import Section
from hilo.recall.surroundings import DATABASE_WAIT, Surroundings, names_in
from hilo.text import conflicts, front_matter

_PROJECTS_LISTED, _NOTES_LISTED = 10, 30


def instruction_notes(around: Surroundings) -> list[str]:
    project = around.view.project
    return around.notes_named(around.view.tree, _file_name(instructions_of(project))) if project else []


def instructions(around: Surroundings) -> Section | None:
    view, notes = around.view, instruction_notes(around)
    texts = {path: view.tree.read(path) or "" for path in notes}
    ours = (text for path, text in texts.items() if not around.is_elsewhere(label_of(path, text)))
    if not (view.project and (lines := [line for text in ours for line in _said(conflicts.marked(text))])):
        return None
    title = f"# Your owner's standing instructions for this project, {as_data(view.project.name)}"
    return Section("project", title, as_data("\n".join(lines)), as_data(f'workspace_memory_read("{notes[0]}")'))


def contents(around: Surroundings) -> Section | None:
    """The project's contents page in each tree. A folder that has none is listed."""
    if not (project := around.view.project):
        return None
    lines, page_name = list[str](), folded(_file_name(contents_page_of(project)))
    for tree in around.view.trees.values():
        for folder in around.folders(tree):
            names = [it for it in names_in(tree, folder) if is_markdown(it)]
            if page := next((it for it in names if folded(it) == page_name), None):
                entries = _said(shown_page(around, tree, f"{folder}/{page}"))
            else:
                entries = [f"- {it}" for it in names[:_NOTES_LISTED]]
            lines += [f"In {labelled(tree.scope, folder)}/:", *entries] if entries else []
    title = f"# Your notes on this project, {project.name} (history)"
    rest = "`hilo context --sections project-contents`"
    return Section("project-contents", as_data(title), as_data("\n".join(lines)), rest) if lines else None


def recent_projects(view: View) -> Section | None:
    if view.project:
        return None
    with database.connect(view.home, DATABASE_WAIT) as db:
        names = [it.name for it in projects.known_to(db, view)]
    more = f", and {len(names) - _PROJECTS_LISTED} more" if len(names) > _PROJECTS_LISTED else ""
    title = "# Your recent projects (this session is in none; workspace_memory_search covers them all)"
    text = as_data(", ".join(names[:_PROJECTS_LISTED]) + more)
    return Section("projects", title, text, "`hilo project list`") if names else None


def _said(text: str) -> list[str]:
    return spoken_lines(front_matter.fields_and_body(text)[1])


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
