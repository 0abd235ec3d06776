"""A hook's work with no daemon to ask."""

import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from hilo.home.layout import Home

if TYPE_CHECKING:
    from hilo.memory.agent import Agent
    from hilo.search.searcher import Searcher

_LONGEST_LIFE_SECONDS = 900
# Two hooks in five have work only for a contents page too long for one. The others should not wait for their imports.
_SURELY_IN_ONE_PART = 3_000


def answer_alone(root: str, arguments: list[str], payload: bytes, pipe: int) -> None:
    signal.alarm(_LONGEST_LIFE_SECONDS)
    # numpy would spend part of the hook's second on starting threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    def send(text: str) -> None:
        # Nobody listens for a capture's empty answer.
        with suppress(*([] if text else [BrokenPipeError])), open(pipe, "wb") as stream:
            stream.write(text.encode(errors="replace") + b".")

    home = Home.locate(root)
    if {"contents-2", "contents-3"}.intersection(arguments) and _contents_are_short(home):
        send("")
        return

    from hilo.actions import hooks

    hooks.answer(home, arguments, payload, hooks.Helpers(_keyword_searcher, _capture, ping_wait=0.05), send)


def _contents_are_short(home: Home) -> bool:
    pages = (*home.agents_folder.glob("*/MEMORY.md"), *home.agents_folder.glob("*/memory/MEMORY.md"))
    return all(page.stat().st_size < _SURELY_IN_ONE_PART for page in pages)


def _keyword_searcher(agent: "Agent") -> "Searcher":
    """Loading the embedding model would take most of the hook's second."""
    from hilo.actions.recall import searcher_for_prompts

    return searcher_for_prompts(agent, by_meaning=False)


def _capture(agent: "Agent") -> None:
    from hilo.actions.capture import capture

    os.nice(5)
    capture(agent)
