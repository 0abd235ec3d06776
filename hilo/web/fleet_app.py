"""What the main node serves to other computers: /health, the JSON API and MCP."""

from contextvars import ContextVar
from functools import partial

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from hilo.actions.notes.search import WarmSearchers
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.mcp.server import server_for
from hilo.mcp.toolkit import Caller
from hilo.memory.view import View
from hilo.web.api import api_routes
from hilo.web.bearer import HEALTH, MAX_BODY_BYTES, Bearer, refusal, view_of

PATHS = (HEALTH, "/api/", "/mcp")
_FAULTS = {
    404: ("It has no such route.", "Run the same Hilo on both computers."),
    405: ("That route takes another method.", "See the API's page of the manual."),
    500: ("It failed unexpectedly.", "See its log."),
}
_view = ContextVar[View]("view")


class _Mcp:
    """MCP over HTTP. No sessions are kept, so each request's own token decides what that request may see."""

    def __init__(self, home: Home, warm: WarmSearchers) -> None:
        self._home, server = home, server_for(Caller(_view.get, warm))
        # The token already stops DNS rebinding, and this computer may be reached under any name.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(
            json_response=True, stateless_http=True, transport_security=any_host, max_request_body_size=MAX_BODY_BYTES
        )
        self.sessions = server.session_manager

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            _view.set(await run_in_threadpool(view_of, self._home, request.state.computer, request))
        except HiloError as error:
            await refusal(error)(scope, receive, send)
        else:
            await StreamableHTTPASGIApp(self.sessions)(scope, receive, send)


def fleet_app(home: Home, warm: WarmSearchers) -> ASGIApp:
    mcp = _Mcp(home, warm)
    routes = [
        Route(HEALTH, partial(_health, home)),
        *(Route(path, mcp, methods=["POST"]) for path in ("/mcp", "/mcp/{agent}")),
        *api_routes(home, warm),
    ]
    handlers = {status: partial(_refused, status) for status in _FAULTS}
    app = Starlette(routes=routes, lifespan=lambda _: mcp.sessions.run(), exception_handlers=handlers)
    return Bearer(app, home)


def _health(home: Home, _: Request) -> Response:
    try:
        node_settings(home)
        with database.connect(home):
            return JSONResponse({"status": "ok"})
    except HiloError:
        return JSONResponse({"status": "failing"}, 503)


def _refused(status: int, _request: Request, _error: Exception) -> Response:
    return refusal(HiloError(*_FAULTS[status]), status)
