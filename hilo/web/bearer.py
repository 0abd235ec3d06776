"""Who may use the API and MCP: a computer with a token, for the agents that the token names."""

from dataclasses import replace

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hilo.capture.audience import seen_from
from hilo.errors import BusyError, HiloError, UsageError
from hilo.home import computers
from hilo.home.computers import Computer, NotAllowedError
from hilo.home.layout import Home
from hilo.home.main_node import RateLimitedError
from hilo.memory.agent import Agent
from hilo.memory.projects.sighting import TOLD_PARTS, Sighting
from hilo.memory.view import View

HEALTH = "/health"
MAX_BODY_BYTES = 16_000_000
_STATUS = {UsageError: 400, NotAllowedError: 403, RateLimitedError: 429, BusyError: 503}


def refusal(error: HiloError, status: int | None = None) -> Response:
    body = {"error": {"cause": error.cause, "next_step": error.next_step}}
    headers = {"Retry-After": str(round(error.seconds))} if isinstance(error, RateLimitedError) else {}
    return JSONResponse(body, status or _STATUS.get(type(error), 409), headers)


def view_of(home: Home, computer: Computer, request: Request) -> View:
    """The view that the request's address names. The host's configuration wrote that address, not its model."""
    clients, query = computer.named("client"), request.query_params
    name = request.path_params.get("agent") or (clients[0] if len(clients) == 1 else "")
    workspace, folder = (query.get(key, "").replace("\0", "") for key in ("workspace", "folder"))
    computer.require_client_of(name)
    told, session = Sighting.told(folder, *(query.get(it, "") for it in TOLD_PARTS)), query.get("session", "")
    view = seen_from(Agent.load(home, name), workspace, query.get("user"), folder=folder, session=session, told=told)
    return view.in_host(query.get("host")) if computer.conversations else replace(view, hears="none")


class Bearer:
    def __init__(self, app: ASGIApp, home: Home) -> None:
        self._app, self._home = app, home

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        needs_token = scope["type"] == "http" and scope["path"] != HEALTH
        instead = await self._instead(Request(scope)) if needs_token else None
        await (instead or self._app)(scope, receive, send)

    async def _instead(self, request: Request) -> Response | None:
        if "origin" in request.headers:
            return refusal(HiloError("A web page may not use this API.", "Call it from a program."), 403)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        try:
            computer = await run_in_threadpool(computers.by_token, self._home, token.strip())
        except HiloError:
            return refusal(HiloError("It cannot open its database.", "Run `hilo doctor` there."), 503)
        if not computer or scheme.lower() != "bearer":
            unknown = HiloError("The token is missing, wrong or revoked.", "Get one with `hilo computer add` there.")
            (response := refusal(unknown, 401)).headers["WWW-Authenticate"] = "Bearer"
            return response
        size = request.headers.get("content-length", "" if "transfer-encoding" in request.headers else "0")
        if not size.isdecimal() or int(size) > MAX_BODY_BYTES:
            return refusal(
                HiloError(f"A body needs a Content-Length of at most {MAX_BODY_BYTES:,}.", "Send less."), 413
            )
        request.state.computer = computer
        return None
