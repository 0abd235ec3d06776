"""The tools that only read."""

from dataclasses import asdict, replace
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult
from pydantic import Field

from hilo.actions.notes.citations import marks, provenance_header
from hilo.actions.notes.read import ConversationExcerpt, read
from hilo.actions.notes.recent import recent
from hilo.actions.notes.search import search
from hilo.mcp import browse_tool
from hilo.mcp.toolkit import ALWAYS_LOADED, MAX_READ_CHARS, READS, Caller, answer
from hilo.memory.memories import Kind
from hilo.memory.scopes import Scope
from hilo.recall.frames import as_data, one_line
from hilo.recall.strength import record_read

Limit = Annotated[int, Field(ge=1, le=100)]
SearchScope = Literal["all", "knowledge", "history", "conversations"]
_RECENT_CHARS = 400


def add_reading_tools(server: MCPServer, caller: Caller) -> None:
    @server.tool(annotations=READS, meta=ALWAYS_LOADED)
    def workspace_memory_search(
        query: Annotated[str, Field(description='A question or keywords. Put an exact phrase in "quotes".')],
        scope: Annotated[SearchScope, Field(description="history is dated notes.")] = "all",
        limit: Limit | None = None,
        project: Annotated[str | None, Field(description="Only this one. By default, all.")] = None,
        since: Annotated[str | None, Field(description="2026-03-09, 14d or yesterday.")] = None,
        until: str | None = None,
    ) -> CallToolResult:
        """Search notes and past sessions before you redo, debug or ask about earlier work. Excerpts are history."""
        with caller.view() as view:
            found = search(view, query, scope, limit, caller.warm, project=project, since=since, until=until)
        text = found.text(limit, as_data)
        if not (found.hits or found.conversations):
            text = f"{text}\nNothing in memory matches.".lstrip()
        # Claude Code shows its model the JSON in place of the text, so both keep to the one budget.
        shown = found if limit else found.cited_in(text, as_data)
        escaped = [replace(it, text=as_data(it.text)) for it in shown.conversations]
        return answer(text, replace(shown, conversations=escaped).as_json())

    @server.tool(annotations=READS, meta=ALWAYS_LOADED)
    def workspace_memory_read(
        path: Annotated[str, Field(description="As a hit cites it, or a memory's id.")],
        start_line: int | None = None,
        end_line: int | None = None,
        revision: Annotated[int | None, Field(description="An earlier one.")] = None,
        tree: Scope | None = None,
    ) -> CallToolResult:
        """Read a note or some lines, with its ETag, or what was said around message:N."""
        with caller.view() as view:
            lines = (start_line, end_line)
            excerpt = read(view, path, tree=tree, lines=lines, revision=revision, max_chars=MAX_READ_CHARS)
            if isinstance(excerpt, ConversationExcerpt):
                return answer(excerpt.text, {"path": excerpt.path, "text": excerpt.text})
            if excerpt.tree != "folder":
                record_read(view.within(excerpt.tree), excerpt.path)
        data = {key: value for key, value in asdict(excerpt).items() if key not in ("sources", "speakers")}
        return answer(f"{provenance_header(excerpt)}\n{excerpt.text}", data | {"text": as_data(excerpt.text)})

    @server.tool(annotations=READS, meta=ALWAYS_LOADED)
    def workspace_memory_recent(limit: Limit = 10, kind: Kind | None = None) -> CallToolResult:
        """List the newest explicit memories."""
        with caller.view() as view:
            found = recent(view, limit, kind)
        lines = []
        for it in found:
            about = ", ".join((it.kind, it.tree, *marks(it.project, it.in_conflict), it.at[:10], f"ETag {it.etag}"))
            lines.append(f"- {it.id} ({about}): {one_line(it.text, _RECENT_CHARS)}")
        return answer("\n".join(lines) or "Nothing has been remembered yet.", {"memories": list(map(asdict, found))})

    @server.tool(annotations=READS, meta=ALWAYS_LOADED, structured_output=False)
    def workspace_memory_browse(
        view: browse_tool.Overview = "contents",
        path: Annotated[str, Field(description="A folder for topics; a note for links.")] = "",
        project: Annotated[str | None, Field(description="Opens it.")] = None,
        since: Annotated[str | None, Field(description="For conversations, as in search.")] = None,
        until: str | None = None,
    ) -> str:
        """See what memory holds, or a timeline of past conversations."""
        with caller.view() as seen:
            if view == "conversations":
                return as_data(browse_tool.timeline(seen, project, since, until))
            return as_data(browse_tool.browse(seen, view, path, project))
