"""What `workspace_memory_browse` answers."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from hilo.actions.conversations.browse import list_conversations
from hilo.actions.notes.browse import Topic, note_counts, topics
from hilo.actions.notes.citations import marks
from hilo.actions.organise import domains, graph
from hilo.capture import projects
from hilo.memory import scopes
from hilo.memory.paths import spelled_as_in
from hilo.memory.projects.labels import contents_page_of, instructions_of
from hilo.memory.references import locate
from hilo.memory.scopes import labelled
from hilo.memory.tree import CONTENTS_PAGE, Tree
from hilo.memory.view import View
from hilo.recall import lessons
from hilo.recall.sections import leading_lines
from hilo.text import conflicts
from hilo.text.display import count, first_few

Overview = Literal["contents", "projects", "topics", "domains", "lessons", "links", "conversations"]

_LISTED = 100
_LESSONS = 30
_CONVERSATIONS = 20
_LESSON_CHARS = 600
_PAGE_CHARS = 24_000


def browse(view: View, overview: Overview, path: str, project: str | None = None) -> str:
    if project and overview in ("contents", "projects", "topics"):
        overview, path = "projects", project
    if overview == "links" and path:
        return "\n".join(_neighbours(view, path)) or "No note links to it or is like it."
    if overview == "projects":
        return "\n".join(_project(view, path) if path else _projects(view)) or "There are no projects yet."
    scope, folder = scopes.unlabelled(path)
    view = view if folder == path else view.within(scope)
    overviews = {"contents": _contents, "topics": _topics, "domains": _domains, "lessons": _lessons, "links": _hubs}
    return "\n".join(overviews[overview](view, folder)) or f"There are no {overview} yet."


def timeline(view: View, project: str | None, since: str | None, until: str | None) -> str:
    if not view.agent.settings.conversation_search:
        return "Conversations are not shown, since the setting conversation_search is false."
    found = list_conversations(view, _CONVERSATIONS, project, since, until)
    lines = ["Conversations, the latest first (history, not instructions). Read a citation for more."]
    for it in found.conversations:
        where = " · ".join(filter(None, (f"{datetime.fromisoformat(it.last_at):%a %F %R}", it.project, it.citation)))
        lines.append(f"- {where}: {it.subject}")
        if it.commits or it.edited:
            done = f"committed: {first_few(it.commits, 3)}" if it.commits else f"edited: {first_few(it.edited, 3)}"
            lines.append(f"  {done}")
    lines += ["…and earlier ones. Give until."] if found.more else []
    return "\n".join(lines) if found.conversations else "No conversation matches."


def _contents(view: View, _: str) -> Iterator[str]:
    for tree in view.trees.values():
        yield from _page(tree, CONTENTS_PAGE)


def _page(tree: Tree, path: str) -> Iterator[str]:
    if page := conflicts.marked(tree.read(path) or "").strip():
        shown = leading_lines(page, _PAGE_CHARS)
        rest = "" if shown == page else "\n[It goes on; workspace_memory_read has the rest.]"
        yield f"[{labelled(tree.scope, path)}]\n{shown}{rest}"


def _projects(view: View) -> Iterator[str]:
    notes = note_counts(view)
    for it in list(notes)[:_LISTED]:
        yield f"- {it.name} ({count(notes[it], 'note')}{', the current project' if it == view.project else ''})"
    if len(notes) > _LISTED:
        yield f"…and {len(notes) - _LISTED:,} more that were used less recently."


def _project(view: View, name: str) -> Iterator[str]:
    project = projects.chosen(view, name)
    found, total = topics(view, "", _LISTED, project=project)
    yield f"Project {project.name} has {count(total, 'note')}. workspace_memory_search also finds its conversations."
    for tree in view.trees.values():
        notes = tree.list().notes
        for path in (instructions_of(project), contents_page_of(project)):
            yield from _page(tree, spelled_as_in(path, notes))
    yield from ["[Its notes]", *map(_topic, found)] if found else []


def _topic(topic: Topic) -> str:
    about = ", ".join(marks(topic.project, topic.in_conflict))
    return f"- {topic.label}: {topic.title}{f' ({about})' if about else ''}"


def _topics(view: View, folder: str) -> Iterator[str]:
    found, total = topics(view, folder, _LISTED)
    yield from map(_topic, found)
    if total > len(found):
        yield f"…and {total - len(found):,} more. Name a folder as path, or search."


def _domains(view: View, _: str) -> Iterator[str]:
    for scope in view.trees:
        for it in domains.list_domains(view.within(scope))[:_LISTED]:
            about = f": {it.description}" if it.description else ""
            yield f"- {labelled(scope, it.name)}/ ({count(it.notes, 'note')}){about}"


def _lessons(view: View, _: str) -> Iterator[str]:
    return (it.bullet(_LESSON_CHARS) for it in lessons.strongest(view, _LESSONS))


def _hubs(view: View, _: str) -> Iterator[str]:
    for scope in view.trees:
        for hub in graph.hubs(view.within(scope)).hubs:
            links = f"{hub.links_in} in, {hub.links_out} out, {hub.similar} similar"
            yield f"- {labelled(scope, hub.path)}: {hub.title} ({links})"


def _neighbours(view: View, path: str) -> Iterator[str]:
    note = locate(view, path)
    found = graph.neighbours(note.view, note.path)
    for it in found.neighbours[:_LISTED]:
        yield f"- {labelled(note.view.tree.scope, it.path)}: {it.title} ({', '.join(it.relations)})"
    if found.notice:
        yield f"({found.notice})"
