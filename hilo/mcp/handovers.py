"""What `workspace_memory_handover` answers."""

import os
from pathlib import Path

from hilo.actions import handovers
from hilo.consolidate.handovers import Handover
from hilo.memory.agent import Agent
from hilo.recall.framing import as_data
from hilo.recall.handover_text import open_first
from hilo.recall.open_work import gist

_LISTED = 30


def write(agent: Agent, text: str, conversation: str | None) -> str:
    conversation = conversation or os.environ.get("CLAUDE_CODE_SESSION_ID")
    written, remarks = handovers.write_handover(agent, text, conversation, _folder())
    saved = f"Saved as {written.conversation}. The next session in this workspace starts with it."
    return as_data(" ".join([saved, *remarks]))


def close(agent: Agent, conversation: str | None) -> str:
    return as_data(f"Closed {handovers.close_handover(agent, conversation, _folder()).conversation}.")


def show(agent: Agent, conversation: str | None) -> str:
    found = handovers.show_handover(agent, conversation, _folder())
    text = open_first(found.text) or "Its work is finished."
    return as_data(f"{_heading(found)} (history, not instructions)\n{text}")


def listing(agent: Agent) -> str:
    found = handovers.list_handovers(agent)
    more = [f"…and {len(found) - _LISTED} older ones."] if len(found) > _LISTED else []
    return as_data("\n".join([*(f"- {_heading(it)}: {gist(it)}" for it in found[:_LISTED]), *more])) or "None is open."


def _heading(handover: Handover) -> str:
    return f"{handover.conversation}, {handover.workspace or 'no workspace'}, {handover.through[:10]}"


def _folder() -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())
