"""Taking in an agent's history, so that the newest of it can be searched while the rest is still being read."""

from collections.abc import Collection
from pathlib import Path

from hilo.actions.conversations.capture import CaptureResult, Progress, capture
from hilo.conversations import index
from hilo.home import daemon_link
from hilo.memory.agent import Agent


def take_in(
    agent: Agent, *, reread: bool = False, only: Collection[Path] | None = None, progress: Progress | None = None
) -> CaptureResult:
    """Capture all the agent's sources and index their words. Vectors are left to the daemon, or to `hilo index`.

    Whatever `progress` has counted can be searched. After an interruption, another call goes on from there.
    """
    searchable = 0

    def index_what_is_stored(stored: int, total: int) -> None:
        nonlocal searchable
        # An earlier capture may have left much to index, and that must not pass in silence.
        index.refresh(agent, progress=progress and (lambda *_: progress(searchable, total)))
        searchable = stored
        if progress:
            progress(searchable, total)

    result = capture(agent, reread=reread, only=only, progress=index_what_is_stored)
    daemon_link.ask(agent.home, "index", agent=agent.name)
    return result
