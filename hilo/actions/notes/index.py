"""Refreshing an agent's index, and remembering a failure until it is mended."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from hilo.errors import HiloError
from hilo.home import daemon_link, database, failures
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError

if TYPE_CHECKING:
    from hilo.index.indexer import IndexResult

Progress = Callable[[int, int], None]
# How long conversations are embedded beside other work. Older ones are found by their words until their turn comes.
EMBEDDING_SECONDS = 60


def refresh_index(agent: Agent, *, rebuild: bool = False, progress: Progress | None = None) -> "IndexResult":
    """Of its own tree, of every shared one that it is enrolled in, and of its notes folders. The result sums them."""
    from hilo.index.embedders import embedder_for, settings_for
    from hilo.index.indexer import IndexResult, refresh, summed

    results, subject = {}, failures.indexing(agent.name)
    with database.connect(agent.home) as db:
        for tree in (agent.tree, *agent.enrolments(), *agent.notes_folders()):
            if tree.scope != "folder":
                revisions.note_hand_edits(agent.home, db, tree)
            try:
                embedder = embedder_for(agent.home, settings_for(tree, agent.settings))
                results[tree] = refresh(tree, embedder, rebuild=rebuild, progress=progress)
            except (HiloError, OSError) as error:
                if tree.scope == "folder" and isinstance(error, NotesUnavailableError):
                    # An unplugged disk is no failure, and the index stays for when it is back.
                    results[tree] = IndexResult(0, 0, 0, published=False, warnings=[str(error)])
                    continue
                failures.note(db, subject, agent.tree.masked(str(error)))
                raise
        result = summed(results)
        failures.settle(db, subject, result.embedder_error and agent.tree.masked(result.embedder_error))
    return result


def refresh_conversations(
    agent: Agent, *, rebuild: bool = False, seconds: float = math.inf, progress: Progress | None = None
) -> bool:
    """Index the words of all that was said, then embed it for about that long. True if all has its vectors."""
    from hilo.conversations import index, vectors

    index.refresh(agent, rebuild, progress)
    return seconds > 0 and vectors.embed(agent, seconds, progress)


def refresh_after_run(agent: Agent, progress: Progress | None = None) -> list[str]:
    """Have the daemon do it, or do it here. A failure is only a warning: the notes are saved, and searchable."""
    if daemon_link.ask(agent.home, "index", agent=agent.name) is not None:
        return []
    try:
        failure = refresh_index(agent, progress=progress).embedder_error
        refresh_conversations(agent, seconds=0 if failure else EMBEDDING_SECONDS, progress=progress)
    except (HiloError, OSError) as error:
        failure = str(error)
    return [f"The index was not fully refreshed, so search uses keywords for new text. {failure}"] if failure else []
