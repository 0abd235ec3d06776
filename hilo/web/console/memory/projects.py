"""An agent's projects, each with its instructions, open work, notes and conversations."""

from starlette.responses import Response

from hilo.actions.notes import shelves
from hilo.actions.notes.browse import known_projects
from hilo.actions.notes.read import read_note
from hilo.actions.projects import overview
from hilo.actions.sessions.handovers import close_handover, show_handover
from hilo.memory import reversal
from hilo.memory.etags import etag_of
from hilo.memory.projects.labels import GENERAL
from hilo.memory.view import View
from hilo.recall.open_work import gist
from hilo.web.console import prose
from hilo.web.console.memory import conversations, frame
from hilo.web.console.memory.notes import readable
from hilo.web.console.page_templates import link
from hilo.web.console.visit import Visit, route

_PROJECTS_LISTED = 24
_NOTES_LISTED, _OPEN_LISTED = 8, 5
_INSTRUCTION_CHARS = 6_000


def projects(visit: Visit) -> Response:
    agent = visit.agent
    listed = frame.paged(visit, overview.all_holdings(agent), _PROJECTS_LISTED)
    cards = [
        (it, [gist(work) for work in overview.open_work(agent, it.project, 1)])
        for it in (*listed.items, overview.holdings(agent, None))
    ]
    return frame.page(visit, View(agent), "projects", listed=listed, cards=cards)


def project(visit: Visit) -> Response:
    agent, name, known = visit.agent, visit.given("project"), known_projects(view := View(visit.agent))
    held = overview.holdings(agent, None if name.casefold() == GENERAL else known.require(name))
    path = overview.instructions_path(agent.tree, held.project)
    instructions = read_note(view, path, max_chars=_INSTRUCTION_CHARS) if path else None
    shown_open = visit.number("open") or _OPEN_LISTED
    open_work = overview.open_work(agent, held.project, shown_open + 1)
    return frame.page(
        visit,
        view,
        "project",
        held=held,
        instructions=instructions,
        instructions_html=instructions and readable(view, instructions),
        open_work=[(it, gist(it), prose.said_as_html(it.text)) for it in open_work[:shown_open]],
        more_open=frame.with_query(visit, open=4 * shown_open) if len(open_work) > shown_open else None,
        topics={tree: shelves.titled(tree, known, paths[:_NOTES_LISTED]) for tree, paths in held.notes.items()},
        **conversations.timeline(visit, held.name),
    )


def close(visit: Visit) -> Response:
    view, name = frame.within_tree(visit), visit.given("conversation")
    back = frame.origin(visit, link(f"{frame.root(visit)}/projects"))
    text = show_handover(view, name, anyones=True).text
    if visit.is_post:
        reversal.require_same(visit.given("seen"), etag_of(text))
        close_handover(view, name, anyones=True)
        return frame.done(visit, back, "Closed. New sessions no longer get it.", None)
    return frame.page(visit, view, "close", html=prose.said_as_html(text), seen=etag_of(text), back=back)


ROUTES = [
    route("/agents/{agent}/projects", projects),
    route("/agents/{agent}/projects/{project}", project),
    route("/agents/{agent}/handover/close", close, posts=True),
]
