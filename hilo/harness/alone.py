"""A hook's work with no daemon to ask."""

import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from hilo.home.layout import MAIN_NODE_TOKEN, Home
from hilo.home.receipt import require_receipt

if TYPE_CHECKING:
    from hilo.memory.agent import Agent
    from hilo.memory.view import View
    from hilo.search.searcher import Searcher

_LONGEST_LIFE_SECONDS = 900
# In bytes. Four of a start's seven hooks are often empty, and end early so as not to slow the others.
_SURELY_IN_ONE_PART = 3_000


def answer_alone(root: str, arguments: list[str], payload: bytes, pipe: int, receipt: int) -> None:
    signal.alarm(_LONGEST_LIFE_SECONDS)
    # numpy would spend part of the hook's second on starting threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    def send(text: str) -> None:
        # Nobody listens for a capture's empty answer.
        with suppress(*([] if text else [BrokenPipeError])), open(pipe, "wb") as stream:
            stream.write(text.encode(errors="replace") + b".")
        if text:
            require_receipt(receipt)

    home = Home.locate(root)
    if "--part" in arguments and _is_surely_empty(home, arguments[arguments.index("--part") + 1]):
        send("")
        return
    if arguments[0] == "tool-failure" and _is_ordinary_failure(arguments, payload):
        send("")
        return

    from hilo.actions.sessions import hooks
    from hilo.actions.sessions.hook_call import Helpers

    hooks.answer(home, arguments, payload, Helpers(_keyword_searcher, _capture, ping_wait=0.05), send)


def _is_surely_empty(home: Home, part: str) -> bool:
    def size(*patterns: str) -> int:
        return sum(file.stat().st_size for pattern in patterns for file in home.root.glob(pattern))

    if (home.root / "keys" / MAIN_NODE_TOKEN).exists():
        return False  # the pages may be on the main node
    names = home.agent_names()
    if part in ("contents-2", "contents-3"):
        return all(
            size(f"agents/{it}/MEMORY.md", f"agents/{it}/memory/MEMORY.md") < _SURELY_IN_ONE_PART for it in names
        )
    if part == "profile-2":
        # Where the whole is too long, each of the part's three sections still gets a third.
        return all(size(f"agents/{it}/PROFILE.md") < _SURELY_IN_ONE_PART for it in names)
    return part == "lessons" and not size("agents/*/memory/[Ll][Ee][Ss][Ss][Oo][Nn][Ss]/*", "workspaces/*", "users/*")


def _is_ordinary_failure(arguments: list[str], payload: bytes) -> bool:
    """Tests fail all day, and the agent should not wait each time for the settings and the database to load."""
    from hilo.hosts.dialect import dialect_for

    host = arguments[arguments.index("--connected") + 1] if "--connected" in arguments else "claude-code"
    return dialect_for(host).parse(payload).failure() is None


def _keyword_searcher(view: "View") -> "Searcher":
    """Loading the embedding model would take most of the hook's second."""
    from hilo.actions.sessions.recall import searcher_for_prompts

    return searcher_for_prompts(view, by_meaning=False)


def _capture(agent: "Agent") -> None:
    from hilo.actions.conversations.capture import capture

    os.nice(5)
    capture(agent)
