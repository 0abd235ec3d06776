"""Answering a client's hook."""

import logging
import threading
from concurrent.futures import Future
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel
from starlette.requests import Request

from hilo.actions import hooks
from hilo.actions.hook_dialects import HookInput
from hilo.actions.recall import warm_searcher
from hilo.actions.search import WarmSearchers
from hilo.mcp.toolkit import Whence
from hilo.node.hooks import warm_up

log = logging.getLogger(__name__)


class HookRequest(BaseModel):
    event: Literal["session-start", "prompt", "pre-compact"]
    harness: str
    part: str | None = None
    said: HookInput


def answer_hook(whence: Whence, request: Request, asked: HookRequest, warm: WarmSearchers) -> str:
    """As soon as there is a text. The record of it, and warming up, go on behind."""
    helpers = hooks.Helpers(
        lambda it: warm_searcher(it, warm), lambda _: None, lambda it: warm_up(it, warm), asks_model=True
    )
    stated = (request.query_params.get("workspace"), request.query_params.get("user"))
    call = hooks.Call(whence.agent, asked.harness, asked.said, whence.folder, asked.part, None, helpers, stated)
    text = Future[str]()

    def work() -> None:
        try:
            hooks.respond(replace(call, is_remote=True), asked.event, text.set_result)
        except Exception as error:
            log.exception("a hook failed") if text.done() else text.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return text.result()
