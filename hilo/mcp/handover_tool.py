"""The tool for handovers."""

from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from hilo.actions.sessions import handovers
from hilo.consolidate.handover_text import open_first
from hilo.consolidate.handovers import Handover
from hilo.mcp.toolkit import ADDS, ALWAYS_LOADED, Caller
from hilo.memory.view import View
from hilo.recall.frames import as_data
from hilo.recall.open_work import gist

_LISTED = 30


def add_handover_tool(server: MCPServer, caller: Caller) -> None:
    @server.tool(annotations=ADDS, meta=ALWAYS_LOADED, structured_output=False)
    def workspace_memory_handover(
        action: Literal["write", "show", "list", "close"] = "write",
        objective: str = "",
        state: Annotated[str, Field(description="What is done and what is not.")] = "",
        sources: Annotated[tuple[str, ...], Field(description="Files or commits that show it.")] = (),
        next_action: str = "",
        conversation: Annotated[str, Field(description="Default: the newest here.")] = "",
    ) -> str:
        """Pass the current task to the next session or another host, or look at handovers."""
        with caller.view() as view:
            if action == "write":
                text = handovers.compose(objective, state, next_action, sources)
                return as_data(_write(view, text, conversation or view.session))
            if action == "list":
                return as_data(_listing(view))
            if action == "close":
                return as_data(f"Closed {handovers.close_handover(view, conversation).conversation}.")
            found = handovers.show_handover(view, conversation)
            (heading,) = _headings(view, [found])
        text = open_first(found.text) or "Its work is finished."
        return as_data(f"{heading} (history, not instructions)\n{text}")


def _write(view: View, text: str, conversation: str) -> str:
    written, remarks = handovers.write_handover(view, text, conversation)
    return " ".join([f"Saved as {written.conversation}. The next session in this project starts with it.", *remarks])


def _listing(view: View) -> str:
    found = handovers.list_handovers(view)
    more = [f"…and {len(found) - _LISTED} older ones."] if len(found) > _LISTED else []
    listed = zip(_headings(view, found[:_LISTED]), found, strict=False)
    return "\n".join([*(f"- {heading}: {gist(it)}" for heading, it in listed), *more]) or "None is open."


def _headings(view: View, found: list[Handover]) -> list[str]:
    return [
        f"{it.conversation}, {f'project {name}' if name else it.workspace or 'no project'}, {it.through[:10]}"
        for it, name in zip(found, handovers.project_names(view, found), strict=True)
    ]
