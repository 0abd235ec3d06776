"""Who may reach the console. Listening on loopback is not enough: any web page can send requests there."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    # No script runs and nothing is fetched from elsewhere, whatever a note holds.
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _secret() -> str:
    return secrets.token_urlsafe(32)


def is_same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())


@dataclass
class Access:
    """The console's secrets, made anew at each start."""

    port: int
    token: str = field(default_factory=_secret)
    csrf: str = field(default_factory=_secret)
    cookie: str = field(default_factory=_secret)
    # A token that works once, for the browser's command line, which other users of the machine can read.
    ticket: str = field(default_factory=_secret)

    @property
    def hosts(self) -> list[str]:
        return [f"{name}:{self.port}" for name in ("127.0.0.1", "localhost")]

    @property
    def cookie_name(self) -> str:
        return f"hilo-{self.port}"

    def url(self, secret: str) -> str:
        return f"http://{self.hosts[0]}/?token={secret}"

    def admits(self, secret: str) -> bool:
        if is_same(secret, self.ticket):
            self.ticket = _secret()
            return True
        return is_same(secret, self.token)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        instead = self._instead(Request(scope)) if scope["type"] == "http" else None
        await (instead or self._app)(scope, receive, send_with_headers)

    def _instead(self, request: Request) -> Response | None:
        access, host = self._access, request.headers.get("host", "").lower()
        if host not in access.hosts:
            return PlainTextResponse(f"The console answers only at http://{access.hosts[0]}/.", 403)
        foreign = request.headers.get("origin", f"http://{host}") != f"http://{host}"
        # Another port of this machine is the same site, and its pages would be sent the cookie.
        if foreign or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return PlainTextResponse("A request from another site is refused. Paste the address yourself.", 403)
        if "token" in request.query_params and access.admits(request.query_params["token"]):
            rest = request.url.remove_query_params("token")
            response = RedirectResponse(f"/{rest.path.lstrip('/')}{'?' * bool(rest.query)}{rest.query}", 303)
            response.set_cookie(access.cookie_name, access.cookie, httponly=True, samesite="strict")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if is_same(request.cookies.get(access.cookie_name), access.cookie) or is_same(bearer, access.token):
            return None
        return PlainTextResponse("The console needs its token. Open the address that `hilo ui` printed.", 401)
