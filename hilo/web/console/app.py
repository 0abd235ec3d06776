"""The console, as an application."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from hilo.actions.notes.search import WarmSearchers
from hilo.home.layout import Home
from hilo.memory.memos import Memos
from hilo.search.watch import Watch
from hilo.web.console import charts, elsewhere, fleet, history, identity, operations, overview
from hilo.web.console.guard import Access, Guard
from hilo.web.console.memory import conversations, editors, links, notes, previews, projects, review
from hilo.web.console.visit import Console, Visit

OF_AGENTS = (fleet, elsewhere, overview, operations, history, identity, charts)
OF_MEMORY = (notes, links, editors, previews, projects, conversations, review)
ROUTES = [route for pages in (*OF_AGENTS, *OF_MEMORY) for route in pages.ROUTES]


def console_app(home: Home, access: Access, warm: WarmSearchers) -> ASGIApp:
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app = Starlette(routes=[*ROUTES, static], exception_handlers={404: _not_found})
    app.state.console = Console(home, access, warm)
    return Guard(_with_memos(app), access)


def _with_memos(app: ASGIApp) -> ASGIApp:
    """Pages need not read every note each time."""
    memos = Memos(Watch)

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        with memos.in_use(look=scope.get("method") == "POST"):
            await app(scope, receive, send)

    return answer


def _not_found(request: Request, _: Exception) -> Response:
    return Visit(request.app.state.console, request, FormData()).page("error", 404, error="There is no such page.")
