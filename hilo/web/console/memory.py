"""Browsing and searching an agent's trees, a note with its lines' sources, and the link graph."""

from collections import Counter
from dataclasses import replace

from starlette.responses import Response

from hilo.actions.history.why import why
from hilo.actions.notes import browse
from hilo.actions.notes.read import read
from hilo.actions.notes.search import search
from hilo.actions.notes.search_request import SCOPES
from hilo.actions.organise import graph
from hilo.actions.organise.domains import list_domains
from hilo.actions.organise.relink import whole_graph
from hilo.capture import projects
from hilo.errors import HiloError, UsageError
from hilo.memory.paths import is_contents_page
from hilo.memory.view import View
from hilo.web.console import geometry, prose
from hilo.web.console.page_templates import link
from hilo.web.console.visit import Visit, route

_LISTED = 300
_HITS = 25
_SHOWN_CHARS = 300_000
_EXPLAINED_LINES = 10
_DRAWN = 28


def memory(visit: Visit) -> Response:
    view, query, folder = _within_tree(visit), visit.given("q").strip(), visit.given("folder")
    scope, narrowed = visit.given("scope", "all"), {it: visit.given(it) for it in ("project", "since", "until")}
    found = search(view, query, scope, _HITS, visit.console.warm, **narrowed) if query else None
    project = projects.chosen(view, narrowed["project"]) if narrowed["project"] and not found else None
    topics, total = ([], 0) if found else browse.topics(view, folder, _LISTED, contents_too=True, project=project)
    choices = {"scopes": SCOPES, "projects": browse.project_names(view)}
    shown = {"query": query, "folder": folder, "found": found, "topics": topics, "total": total}
    return _page(visit, view, "memory", domains=list_domains(view), scope=scope, **narrowed, **choices, **shown)


def note(visit: Visit) -> Response:
    view = _within_tree(visit)
    excerpt = read(view, visit.given("path"), tree=view.tree.scope, max_chars=_SHOWN_CHARS)
    first, _, last = visit.given("lines").partition("-")
    if not all(it.isdecimal() and len(it) < 10 for it in (first or "0", last or "0")):
        raise UsageError("Those are not line numbers.", "Write them as 3 or 3-8.")
    chosen = range(int(first), int(last or first) + 1) if first else range(0)
    try:
        reasons = why(view, excerpt.path, chosen[0], chosen[:_EXPLAINED_LINES][-1]) if chosen else []
    except HiloError:
        reasons = []  # a blank line, or one that an edit has taken away since the link was made

    def address_of(path: str) -> str:
        return link(f"/agents/{view.agent.name}/memory/note", tree=view.tree.id, path=path)

    # Markdown would make a heading and a quotation of a conflict's markers.
    as_lines = bool(chosen) or excerpt.in_conflict or visit.given("view") == "lines"
    html = None if as_lines else prose.as_html(view.tree, excerpt.path, excerpt.text, address_of)
    return _page(visit, view, "note", excerpt=excerpt, chosen=chosen, reasons=reasons, html=html)


def links(visit: Visit) -> Response:
    view, centre = _within_tree(visit), visit.given("path")
    whole = whole_graph(view)
    around = graph.neighbours(view, centre) if centre else None
    degree = Counter(end for edge in whole.edges for end in (edge.source, edge.target))
    busiest = sorted(degree, key=lambda path: (is_contents_page(path), -degree[path], path))
    ring = [it.path for it in around.neighbours][:_DRAWN] if around else sorted(busiest[:_DRAWN])
    picture = geometry.ring(whole, ring, around.path if around else None)
    return _page(visit, view, "graph", graph=replace(whole, broken=whole.broken[:50]), around=around, picture=picture)


def _within_tree(visit: Visit) -> View:
    """The owner may look into every tree that the agent uses."""
    return View(visit.agent).seeing([visit.given("tree") or visit.agent.tree.id])


def _page(visit: Visit, view: View, template: str, **values: object) -> Response:
    trees = [view.agent.tree, *view.agent.enrolments()]
    return visit.page(template, 200, tree=view.tree, trees=trees, zone=view.agent.settings.zone, **values)


ROUTES = [
    route("/agents/{agent}/memory", memory),
    route("/agents/{agent}/memory/note", note),
    route("/agents/{agent}/memory/graph", links),
]
