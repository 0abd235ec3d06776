"""Answering hooks with the daemon's warm searchers."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext

from hilo.actions.notes.search import WarmSearchers
from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from hilo.actions.sessions.recall import warm_searcher
from hilo.home.layout import Home
from hilo.memory.view import View
from hilo.recall.prompt import may_embed_prompts

_RECORDED = ("prompt", "tool-failure")


class Hooks:
    def __init__(self, home: Home, searchers: WarmSearchers, request_capture: Callable[[str], None]) -> None:
        self._home = home
        self._helpers = warm_helpers(searchers, request_capture)
        self._locks = defaultdict[tuple[str, ...], threading.Lock](threading.Lock)

    def answer(self, arguments: list[str], payload: bytes, send: Callable[[str], None]) -> None:
        # An answer is recorded after it is sent, and the session's next call must see that record.
        with self._locks[tuple(arguments)] if arguments[0] in _RECORDED else nullcontext():
            hooks.answer(self._home, arguments, payload, self._helpers, send)


def warm_helpers(searchers: WarmSearchers, request_capture: Callable[[str], None] = lambda _: None) -> Helpers:
    return Helpers(
        lambda view: warm_searcher(view, searchers),
        lambda agent: request_capture(agent.name),
        lambda view: warm_up(view, searchers),
        asks_model=True,
    )


def warm_up(view: View, searchers: WarmSearchers) -> None:
    """Load the model and the index while the owner types the first prompt."""
    if view.agent.settings.recall and (view.agent.settings.embedder == "local" or not may_embed_prompts(view.agent)):
        warm_searcher(view, searchers).search("warm up", shared=(*view.shared, *view.notes_folders))
    if view.agent.settings.formation:
        from hilo.formation import judgement

        judgement.warm_up(view.agent)
