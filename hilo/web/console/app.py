"""The console, as an application."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from hilo.actions.notes.search import WarmSearchers
from hilo.home.layout import Home
from hilo.web.console import charts, elsewhere, fleet, history, identity, memory, operations, overview
from hilo.web.console.guard import Access, Guard
from hilo.web.console.visit import Console, Visit


def console_app(home: Home, access: Access, warm: WarmSearchers) -> ASGIApp:
    pages = (fleet, elsewhere, overview, operations, history, memory, identity, charts)
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app = Starlette(
        routes=[*(it for page in pages for it in page.ROUTES), static], exception_handlers={404: _not_found}
    )
    app.state.console = Console(home, access, warm)
    return Guard(app, access)


def _not_found(request: Request, _: Exception) -> Response:
    return Visit(request.app.state.console, request, FormData()).page("error", 404, error="There is no such page.")
