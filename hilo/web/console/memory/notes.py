"""Browsing and searching an agent's notes, and one note with its lines' sources."""

import re
from functools import partial
from itertools import groupby

from markupsafe import Markup
from starlette.responses import Response

from hilo.actions.conversations import speakers
from hilo.actions.history.why import Why, why
from hilo.actions.notes import browse, shelves
from hilo.actions.notes.read import Excerpt, read
from hilo.actions.notes.search_everywhere import search_everywhere
from hilo.actions.notes.search_request import SCOPES, SearchRequest
from hilo.capture.projects import chosen_or_general
from hilo.errors import HiloError
from hilo.memory.view import View
from hilo.text.terms import content_words
from hilo.web.console import prose
from hilo.web.console.memory import frame
from hilo.web.console.page_templates import TEMPLATES
from hilo.web.console.visit import Visit, route

_LISTED, _FOLDERS_LISTED = 50, 30
_HITS = 15
_SHOWN_CHARS = 300_000
_EXPLAINED_LINES = 10


def memory(visit: Visit) -> Response:
    view = frame.within_tree(visit)
    asked = {it: visit.given(it).strip() for it in ("q", "scope", "project", "since", "until")}
    form = {"asked": asked, "scopes": SCOPES, "projects": frame.project_names(view)}
    if asked["q"]:
        return frame.page(visit, view, "search", **form, **_found(visit, asked))
    return frame.page(visit, view, "memory", **form, **_listed(visit, view, asked["project"]))


def _found(visit: Visit, asked: dict[str, str]) -> dict[str, object]:
    scope = asked["scope"] or "all"
    request = SearchRequest(asked["q"], scope, _HITS, asked["project"], asked["since"], asked["until"])
    found = search_everywhere(visit.agent, request, visit.console.warm)
    words = [word for word in re.findall(r"\w+", asked["q"]) if content_words(word)]
    view = View(visit.agent).with_folders()
    return {
        "found": found,
        "exchanges": [list(hits) for _, hits in groupby(found.conversations, lambda it: it.conversation)],
        "speakers": speakers.names(visit.agent, (it.seq for it in found.conversations)),
        "marked": partial(prose.marked, words=words),
        "file_of": lambda path: (folder := view.folder_of(path)) and folder.file(path),
    }


def _listed(visit: Visit, view: View, project: str) -> dict[str, object]:
    folder, projects = "" if project else visit.given("folder").strip("/"), browse.known_projects(view)
    shelf = shelves.in_folder(view.tree, folder)
    paths = shelves.of_project(view.tree, projects, chosen_or_general(view, project)) if project else shelf.paths
    notes, names = frame.paged(visit, paths, _LISTED), folder.split("/") if folder else []
    return {
        "folder": folder,
        "trail": [(name, "/".join(names[: depth + 1])) for depth, name in enumerate(names)],
        "folders": frame.paged(visit, shelf.folders, _FOLDERS_LISTED, "folders"),
        "notes": notes,
        "topics": shelves.titled(view.tree, projects, notes.items),
    }


def note(visit: Visit) -> Response:
    view = frame.within_tree(visit).with_folders()
    excerpt = read(view, visit.given("path"), tree=view.tree.scope, max_chars=_SHOWN_CHARS)
    chosen = frame.line_numbers(visit)
    # Markdown would make a heading and a quotation of a conflict's markers.
    as_lines = bool(chosen) or excerpt.in_conflict or visit.given("view") == "lines"
    shown = {"excerpt": excerpt, "chosen": chosen, "html": None if as_lines else readable(view, excerpt)}
    why_here = [] if excerpt.tree == "folder" else reasons(view, excerpt.path, chosen)
    return frame.page(visit, view, "note", reasons=why_here, **shown)


def readable(view: View, excerpt: Excerpt) -> Markup:
    """A note from its start, with a link for changing each of its blocks. A notes folder's has none."""
    if excerpt.tree == "folder" and (folder := view.folder_of(excerpt.path)):
        return prose.as_html(folder, excerpt.path, excerpt.text, lambda it: frame.note_address(view, f"folder:{it}"))
    lines, macros = excerpt.text.split("\n"), vars(TEMPLATES.get_template("lines.html").module)

    def handle(first: int, last: int) -> Markup:
        return Markup(macros["handle"](view.agent.name, view.tree.id, excerpt.path, first, last, lines[first - 1]))

    return prose.as_html(view.tree, excerpt.path, excerpt.text, lambda it: frame.note_address(view, it), handle)


def reasons(view: View, path: str, lines: range) -> list[Why]:
    try:
        return why(view, path, lines[0], lines[:_EXPLAINED_LINES][-1]) if lines else []
    except HiloError:
        return []  # a blank line, or one that an edit has taken away since the link was made


ROUTES = [route("/agents/{agent}/memory", memory), route("/agents/{agent}/memory/note", note)]
