"""Storing what is new in an agent's sources."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from hilo.capture import sources
from hilo.capture.intake import take_from
from hilo.capture.lock import capture_lock
from hilo.consolidate import late_labels
from hilo.errors import HiloError
from hilo.home import database, failures
from hilo.home.database import upgrade_copies
from hilo.memory.agent import Agent

# Takes the megabytes of transcripts read so far, and of all that are to be read.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class CaptureResult:
    """How many messages were newly stored, and from how many new or changed files."""

    messages: int
    files: int
    warnings: list[str]
    steps: int = 0  # among the messages


def capture(
    agent: Agent, *, reread: bool = False, only: Collection[Path] | None = None, progress: Progress | None = None
) -> CaptureResult:
    """Store new messages. `only` limits this to some changed paths; `reread` reads every file from its start.

    `progress` is called each time that some messages have been stored.
    """
    with (
        failures.capture_fault_kept(agent.home, agent.name, clears=only is None),
        capture_lock(agent),
        database.connect(agent.home) as db,
    ):
        # Expired copies are removed here because every home in use captures, with or without a daemon.
        upgrade_copies.remove_expired(agent.home)
        late_labels.catch_up(agent.home, db)
        active = [it for it in sources.of_agent(db, agent.name) if not it.paused]
        for tally in take_from(db, agent, active, reread, only):
            if progress:
                progress(math.ceil(tally.bytes_read / 1e6), math.ceil(tally.bytes_due / 1e6))
    if agent.settings.on_main_node:
        tally.warnings += _send(agent)
    # Sources may overlap, and one fault deserves one warning.
    return CaptureResult(tally.messages, tally.files, list(dict.fromkeys(tally.warnings)), tally.steps)


def _send(agent: Agent) -> list[str]:
    from hilo.actions.client.segments import send

    try:
        return send(agent)
    except HiloError as error:
        return [f"The messages wait here. {error}"]
