"""The JSON API for joined computers and scripts. docs/reference/http-api.md describes it."""

import codecs
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from hilo.actions.client.segments import Segment
from hilo.actions.fleet import embeddings, segments, statuses
from hilo.actions.health.status import status
from hilo.actions.notes.read import read
from hilo.actions.notes.remember import remember
from hilo.actions.notes.search import WarmSearchers, answer_to
from hilo.actions.notes.search_request import SearchRequest
from hilo.actions.sessions.start import in_project, start_of
from hilo.errors import HiloError, UsageError
from hilo.home.computers import Computer
from hilo.home.layout import Home
from hilo.home.main_node import API
from hilo.memory.changes import AGENT, OWNER
from hilo.memory.view import View
from hilo.recall import context
from hilo.web.bearer import refusal, view_of
from hilo.web.remote_hooks import Confirmation, HookRequest, answer_hook, confirm_hook

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Call:
    home: Home
    computer: Computer
    request: Request
    body: bytes
    warm: WarmSearchers

    @property
    def view(self) -> View:
        return view_of(self.home, self.computer, self.request)

    def parsed(self, kind: type[Model]) -> Model:
        try:
            return kind.model_validate_json(self.body.removeprefix(codecs.BOM_UTF8) or b"{}")
        except ValidationError as error:
            # The value is not repeated: it may be a credential.
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the body"
            raise UsageError(f"{where[:100]} is wrong: {first['msg']}.", "See the API's page of the manual.") from None


class _Search(BaseModel):
    query: str
    scope: str = "all"
    limit: int | None = None
    tree: str | None = None
    project: str | None = None
    since: str | None = None
    until: str | None = None


class _Read(BaseModel):
    path: str
    tree: str | None = None
    revision: int | None = None


class _Remember(BaseModel):
    text: str
    kind: str = "fact"
    tree: str = "agent"
    source: str = ""
    force: bool = False
    by: Literal["agent", "owner"] = "agent"
    project: str | None = None
    general: bool = False


class _Context(BaseModel):
    conversation: str | None = None
    sections: list[str] = list(context.SECTIONS)
    max_chars: int | None = None
    limits: dict[str, int] = {}
    harness: str | None = None
    project: str | None = None


def _me(call: Call) -> object:
    return {
        "computer": call.computer.name,
        "agents": call.computer.agents,
        "segments": segments.received(call.home, call.computer),
        "takes_steps": True,
    }


def _status(call: Call) -> object:
    return {"agents": status(call.home, list(call.computer.agents)).agents}


def _search(call: Call) -> object:
    asked, view = call.parsed(_Search), call.view
    request = SearchRequest(**asked.model_dump(exclude={"tree"}))
    return answer_to(view.searching(asked.tree), request, call.warm).as_json()


def _read(call: Call) -> object:
    view, asked = call.view, call.parsed(_Read)
    return asdict(read(view, asked.path, tree=asked.tree, revision=asked.revision))


def _remember(call: Call) -> object:
    view, asked = call.view, call.parsed(_Remember)
    source = asked.source or f"computer {call.computer.name}"
    author = AGENT if asked.by == "agent" else OWNER
    saved = remember(
        view.within(asked.tree),
        asked.text,
        asked.kind,
        source=source,
        force=asked.force,
        author=author,
        warm=call.warm,
        project=asked.project,
        general=asked.general,
    )
    # `hilo remember` of an earlier release, known by the keys that it sends, fails on a key that is new.
    is_earlier_client = asked.model_fields_set == {"text", "source", "kind", "tree", "force", "by"}
    return {key: value for key, value in asdict(saved).items() if not (is_earlier_client and key == "project")}


def _context(call: Call) -> object:
    view, asked = call.view, call.parsed(_Context)
    start = start_of(in_project(view, asked.project), asked.harness, asked.conversation, is_remote=True)
    return context.context(start, asked.sections, asked.max_chars, asked.limits)


_POSTS: dict[str, Callable[[Call], object]] = {
    "agents/{agent}/search": _search,
    "agents/{agent}/read": _read,
    "agents/{agent}/remember": _remember,
    "agents/{agent}/context": _context,
    "agents/{agent}/hooks": lambda call: answer_hook(call.view, call.request, call.parsed(HookRequest), call.warm),
    "agents/{agent}/hooks/shown": lambda call: confirm_hook(call.view, call.parsed(Confirmation)),
    "agents/{agent}/segments": lambda call: segments.receive(call.view.agent, call.computer, call.parsed(Segment)),
    "sync": lambda call: {"orders": statuses.receive(call.home, call.computer, call.parsed(statuses.Sync))},
    "embeddings": lambda call: embeddings.embed(call.home, call.computer, call.parsed(embeddings.Wanted)),
}


def api_routes(home: Home, warm: WarmSearchers) -> list[Route]:
    def route(path: str, method: str, handler: Callable[[Call], Any]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                call = Call(home, request.state.computer, request, await request.body(), warm)
                return Response(to_json(await run_in_threadpool(handler, call)), media_type="application/json")
            except HiloError as error:
                return refusal(error)
            except OSError as error:
                return refusal(HiloError(f"It failed: {error.strerror}.", "Check its disk."), 503)
            except ClientDisconnect:
                return Response(status_code=400)  # half a request changes nothing

        return Route(f"{API}/{path}", endpoint, methods=[method])

    return [
        route("me", "GET", _me),
        route("status", "GET", _status),
        *(route(path, "POST", it) for path, it in _POSTS.items()),
    ]
