"""One request for a page: its form, its agent, and the ways to answer it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, FormData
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
from hilo.web.console.recent import Recent, new_key
from hilo.web.console.tasks import Tasks

MAX_FORM_BYTES = 2_000_000
_KEPT_NOTICES, _KEPT_DRAFTS = 50, 20
# The one field that no draft keeps.
SECRET_FIELD = "secret"
# What a handler answers by showing its form again, with the reason.
REFUSALS = (HiloError, OSError)


@dataclass(frozen=True)
class Console:
    home: Home
    access: Access
    warm: WarmSearchers
    tasks: Tasks = field(default_factory=Tasks)
    notices: Recent[str] = field(default_factory=lambda: Recent(_KEPT_NOTICES))
    # Forms that were sent and not saved.
    drafts: Recent[FormData] = field(default_factory=lambda: Recent(_KEPT_DRAFTS))


@dataclass(frozen=True)
class Visit:
    """`form` is what was posted. On a return to a form that was not saved, it is that draft."""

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

    @cached_property
    def draft(self) -> str:
        """The key under which this form is kept until it is saved."""
        return self.request.query_params.get("draft") or new_key()

    def pinned(self, etag: str, /, **query: str) -> Response | None:
        """Send an editor that is being opened to an address that names the version it shows. None once it is there.

        Back loads a page anew and puts the typing into it, so a hidden field alone would take on the newer version.
        """
        if self.is_post or "etag" in self.request.query_params:
            return None
        address = self.request.url.include_query_params(**query, etag=etag, draft=self.draft)
        return RedirectResponse(_local(address), 303)

    def given(self, name: str, default: str = "") -> str:
        """A value from the path, the form or the query, in that order."""
        return str(
            self.request.path_params.get(name) or self.form.get(name, self.request.query_params.get(name, default))
        )

    def number(self, name: str) -> int:
        """A whole number from the form or the query, or 0 if none is given."""
        if not re.fullmatch(r"[0-9]{0,15}", given := self.given(name)):
            raise UsageError(f"`{name}` is not a whole number.", "Follow the page's own links.")
        return int(given or 0)

    def each_given(self, name: str) -> list[str]:
        return list(dict.fromkeys(map(str, self.form.getlist(name) or self.request.query_params.getlist(name))))

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        shared = {
            "csrf": self.console.access.csrf,
            "here": self.request.url.path,
            "address": _local(self.request.url.remove_query_params("notice")),
            "agent_name": self.request.path_params.get("agent"),
            "notice": self.console.notices.take(self.request.query_params.get("notice", "")),
            "error": None,
        }
        html = TEMPLATES.get_template(f"{template}.html").render(shared | values)
        return HTMLResponse(html.encode(errors="replace"), status)

    def confirm(
        self,
        title: str,
        lines: list[str],
        back: str,
        fields: list[tuple[str, str]],
        notes: Sequence[NoteChange] = (),
        warnings: Sequence[str] = (),
    ) -> Response:
        """A page whose button posts `fields` to this same address. Cancel returns to a posted form as it was typed."""
        shown = {"title": title, "lines": lines, "warnings": warnings, "fields": fields, "notes": notes}
        return self.page("confirm", cancel=self.way_back() or link(back), **shown)

    def refused(self, error: object, status: int) -> Response:
        return self.page("error", status, error=error, way_back=self.way_back())

    def way_back(self) -> str | None:
        """The address that shows the posted form again, as it was typed."""
        return _local(self.request.url.include_query_params(draft=self.draft)) if self.is_post and self.form else None

    def redirect(self, path: str, notice: str = "", /, **query: str) -> Response:
        """`notice` is shown once, since it may no longer be true when the page is loaded again."""
        return RedirectResponse(link(path, **query, notice=notice and self.console.notices.keep(notice)), 303)


def status_of(error: Exception | None) -> int:
    if error is None:
        return 200
    if isinstance(error, HiloError) and error.cause.startswith("There is no "):
        return 404
    return 400 if isinstance(error, UsageError) else 409


def _local(url: URL) -> str:
    return f"/{url.path.lstrip('/')}{'?' * bool(url.query)}{url.query}"


def route(path: str, handler: Callable[[Visit], Response], posts: bool = False) -> Route:
    def answer(visit: Visit) -> Response:
        if visit.is_post and not is_same(str(visit.form.get("csrf")), visit.console.access.csrf):
            return visit.refused("That form is not this console's. Load its page again.", 403)
        try:
            return handler(visit)
        except REFUSALS as error:
            return visit.refused(error, status_of(error))

    async def endpoint(request: Request) -> Response:
        console: Console = request.app.state.console
        if request.method != "POST":
            draft = console.drafts.get(request.query_params.get("draft", ""))
            return await run_in_threadpool(answer, Visit(console, request, draft or FormData()))
        if not (size := request.headers.get("content-length", "")).isdecimal() or int(size) > MAX_FORM_BYTES:
            too_long = f"A form has at most {MAX_FORM_BYTES:,} bytes. Nothing was saved; go Back and shorten it."
            return Visit(console, request, FormData()).refused(too_long, 413)
        visit = Visit(console, request, await request.form(max_files=0, max_fields=5_000, max_part_size=MAX_FORM_BYTES))
        console.drafts.keep(FormData([it for it in visit.form.multi_items() if it[0] != SECRET_FIELD]), visit.draft)
        if isinstance(response := await run_in_threadpool(answer, visit), RedirectResponse):
            console.drafts.take(visit.draft)
        return response

    return Route(path, endpoint, methods=["GET", "POST"] if posts else ["GET"])
