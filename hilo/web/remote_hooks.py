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
from hilo.actions.sessions.hook_call import Call, no_record
from hilo.hosts.dialect import HookInput
from hilo.memory.view import View
from hilo.node.hooks import warm_helpers

log = logging.getLogger(__name__)

# By agent and receipt, the functions that will count an answer as shown once its client confirms it. The oldest go.
_unconfirmed = OrderedDict[tuple[str, str], Callable[[], None]]()
_MOST_UNCONFIRMED = 200


class HookRequest(BaseModel):
    event: Literal["session-start", "prompt", "tool-failure", "pre-compact"]
    harness: str
    part: str | None = None
    said: HookInput
    # The caller will send back the answer's receipt once its session has the text.
    confirms: bool = False


class Confirmation(BaseModel):
    receipt: str


def answer_hook(view: View, request: Request, asked: HookRequest, warm: WarmSearchers) -> dict[str, str]:
    """Returns as soon as the hook has its text. The rest of the hook, such as warming up, goes on in a thread."""
    stated = (request.query_params.get("workspace"), request.query_params.get("user"))
    view = replace(view, session=asked.said.session).in_host(asked.harness)
    call = Call(view, asked.harness, asked.said, warm_helpers(warm), stated, asked.part, is_remote=True)
    answer = Future[tuple[str, Callable[[], None]]]()

    def work() -> None:
        try:
            hooks.respond(call, asked.event, lambda *it: answer.set_result(it))
        except Exception as error:
            log.exception("a hook failed") if answer.done() else answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    text, record = answer.result()
    if record is no_record:
        return {"text": text}
    if asked.confirms:
        _unconfirmed[view.agent.name, receipt := secrets.token_urlsafe()] = record
        if len(_unconfirmed) > _MOST_UNCONFIRMED:
            _unconfirmed.popitem(last=False)
        return {"text": text, "receipt": receipt}
    # A caller that sends no receipts is taken to have the text if it is still connected.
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
