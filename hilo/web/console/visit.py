"""One request for a page: its form, its agent, and the ways to answer it."""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from hilo.actions.agents.choice import owned
from hilo.actions.notes.search import WarmSearchers
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.history.diffs import NoteChange
from hilo.web.console.guard import Access, is_same
from hilo.web.console.page_templates import TEMPLATES, link
from hilo.web.console.tasks import Tasks

MAX_FORM_BYTES = 2_000_000
_KEPT_NOTICES = 50


@dataclass(frozen=True)
class Console:
    home: Home
    access: Access
    warm: WarmSearchers
    tasks: Tasks = field(default_factory=Tasks)
    # An address holds only a notice's key, so that no link can put words of its own on a page.
    notices: OrderedDict[str, str] = field(default_factory=OrderedDict)


@dataclass(frozen=True)
class Visit:
    console: Console
    request: Request
    form: FormData

    @property
    def home(self) -> Home:
        return self.console.home

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    @cached_property
    def agent(self) -> Agent:
        return owned(Agent.load(self.home, self.request.path_params["agent"]))

    def given(self, name: str, default: str = "") -> str:
        """A value from the path, the form or the query, in that order."""
        return str(
            self.request.path_params.get(name) or self.form.get(name, self.request.query_params.get(name, default))
        )

    def each_given(self, name: str) -> list[str]:
        return list(dict.fromkeys(map(str, self.form.getlist(name) or self.request.query_params.getlist(name))))

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {
            "csrf": self.console.access.csrf,
            "here": self.request.url.path,
            "agent_name": self.request.path_params.get("agent"),
            "notice": self.console.notices.get(self.request.query_params.get("notice", "")),
            "error": None,
        }
        html = TEMPLATES.get_template(f"{template}.html").render(shared | values)
        return HTMLResponse(html.encode(errors="replace"), status)

    def confirm(
        self, title: str, lines: list[str], back: str, fields: list[tuple[str, str]], notes: Sequence[NoteChange] = ()
    ) -> Response:
        """A page whose button posts `fields` to this same address."""
        return self.page("confirm", title=title, lines=lines, back=back, fields=fields, notes=notes)

    def redirect(self, path: str, notice: str = "", **query: str) -> Response:
        notices = self.console.notices
        if notice:
            notices[query.setdefault("notice", secrets.token_hex(6))] = notice
            if len(notices) > _KEPT_NOTICES:
                notices.popitem(last=False)
        return RedirectResponse(link(path, **query), 303)


def route(path: str, handler: Callable[[Visit], Response], posts: bool = False) -> Route:
    def answer(visit: Visit) -> Response:
        try:
            return handler(visit)
        except (HiloError, OSError) as error:
            missing = isinstance(error, HiloError) and error.cause.startswith("There is no ")
            return visit.page("error", 404 if missing else 400 if isinstance(error, UsageError) else 409, error=error)

    async def endpoint(request: Request) -> Response:
        visit = Visit(console := request.app.state.console, request, FormData())
        if visit.is_post:
            if not (size := request.headers.get("content-length", "")).isdecimal() or int(size) > MAX_FORM_BYTES:
                return visit.page(
                    "error", 413, error=f"A form has at most {MAX_FORM_BYTES:,} bytes. Nothing was saved."
                )
            form = await request.form(max_files=0, max_fields=5_000, max_part_size=MAX_FORM_BYTES)
            if not is_same(str(form.get("csrf")), console.access.csrf):
                return visit.page("error", 403, error="That form is not this console's. Load its page again.")
            visit = Visit(console, request, form)
        return await run_in_threadpool(answer, visit)

    return Route(path, endpoint, methods=["GET", "POST"] if posts else ["GET"])
