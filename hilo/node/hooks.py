"""Answering hooks with the daemon's warm searchers."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING

from hilo.actions import hooks
from hilo.actions.recall import may_embed_prompts, warm_searcher
from hilo.actions.search import WarmSearchers
from hilo.home.layout import Home
from hilo.memory.agent import Agent

if TYPE_CHECKING:
    from hilo.search.searcher import Searcher


class Hooks:
    def __init__(self, home: Home, searchers: WarmSearchers, request_capture: Callable[[str], None]) -> None:
        self._home, self._searchers = home, searchers
        self._helpers = hooks.Helpers(
            self._searcher, lambda agent: request_capture(agent.name), self._warm_up, asks_model=True
        )
        self._prompt_locks = defaultdict[tuple[str, ...], threading.Lock](threading.Lock)

    def answer(self, arguments: list[str], payload: bytes, send: Callable[[str], None]) -> None:
        # A turn is recorded after its answer is sent, and the session's next prompt must see that record.
        with self._prompt_locks[tuple(arguments)] if arguments[0] == "prompt" else nullcontext():
            hooks.answer(self._home, arguments, payload, self._helpers, send)

    def _searcher(self, agent: Agent) -> "Searcher":
        return warm_searcher(agent, self._searchers)

    def _warm_up(self, agent: Agent) -> None:
        """Load the model and the index while the owner types the first prompt."""
        if agent.settings.recall and (agent.settings.embedder == "local" or not may_embed_prompts(agent)):
            self._searcher(agent).search("warm up", shared=agent.shared)
        if agent.settings.formation:
            from hilo.actions.judging import warm_up

            warm_up(agent)
