"""Answering a client's hook."""

import logging
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Literal

from anyio import from_thread
from pydantic import BaseModel
from starlette.requests import Request

from hilo.actions.notes.search import WarmSearchers
from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_dialects import HookInput
from hilo.actions.sessions.recall import warm_searcher
from hilo.memory.view import View
from hilo.node.hooks import warm_up

log = logging.getLogger(__name__)

# The records of answers that nobody has confirmed yet, by agent and receipt. Those that were lost fall off the end.
_unconfirmed = OrderedDict[tuple[str, str], Callable[[], None]]()
_MOST_UNCONFIRMED = 200


class HookRequest(BaseModel):
    event: Literal["session-start", "prompt", "pre-compact"]
    harness: str
    part: str | None = None
    said: HookInput
    # The caller will send back the answer's receipt once its session has the text.
    confirms: bool = False


class Confirmation(BaseModel):
    receipt: str


def answer_hook(view: View, request: Request, asked: HookRequest, warm: WarmSearchers) -> dict[str, str]:
    """As soon as there is a text. Warming up goes on behind."""
    helpers = hooks.Helpers(
        lambda it: warm_searcher(it, warm), lambda _: None, lambda it: warm_up(it, warm), asks_model=True
    )
    stated = (request.query_params.get("workspace"), request.query_params.get("user"))
    call = hooks.Call(view, asked.harness, asked.said, view.folder, asked.part, None, helpers, stated)
    answer = Future[tuple[str, Callable[[], None]]]()

    def work() -> None:
        try:
            hooks.respond(replace(call, is_remote=True), asked.event, lambda *it: answer.set_result(it))
        except Exception as error:
            log.exception("a hook failed") if answer.done() else answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    text, record = answer.result()
    if record is hooks.no_record:
        return {"text": text}
    if asked.confirms:
        _unconfirmed[view.agent.name, receipt := secrets.token_urlsafe()] = record
        if len(_unconfirmed) > _MOST_UNCONFIRMED:
            _unconfirmed.popitem(last=False)
        return {"text": text, "receipt": receipt}
    # Of a caller that confirms nothing, all that can be known is whether it still waits.
    if not from_thread.run(request.is_disconnected):
        threading.Thread(target=_record_behind, args=[record], daemon=True).start()
    return {"text": text}


def confirm_hook(view: View, confirmed: Confirmation) -> dict[str, bool]:
    if record := _unconfirmed.pop((view.agent.name, confirmed.receipt), None):
        record()
    return {"recorded": record is not None}


def _record_behind(record: Callable[[], None]) -> None:
    try:
        record()
    except Exception:
        log.exception("a hook failed")
