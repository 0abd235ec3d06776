"""The MCP server. It serves one agent, and no tool argument can choose another."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from hilo.actions.citing import citation, provenance_header
from hilo.actions.handovers import compose
from hilo.actions.read import parse_place, read_note
from hilo.actions.recall import record_read
from hilo.actions.search import WarmSearchers, search
from hilo.errors import HiloError
from hilo.home.files import read_text
from hilo.home.layout import Home
from hilo.mcp import handovers
from hilo.memory.agent import Agent
from hilo.recall.framing import as_data
from hilo.search.results import SearchResult

MAX_READ_CHARS = 40_000
_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(destructive_hint=False, open_world_hint=False)
# Claude Code otherwise shows the model only a tool's name.
_ALWAYS_LOADED = {"anthropic/alwaysLoad": True}


def serve(home: Home, name: str) -> None:
    with closing(WarmSearchers()) as warm:
        build_server(home, name, warm).run()


def serve_nothing() -> None:
    """For a folder that is connected to no agent. The host would report a server that ends as broken."""
    MCPServer("hilo", log_level="WARNING").run()


def build_server(home: Home, name: str, warm: WarmSearchers) -> MCPServer:
    instructions = read_text(Path(__file__).with_name("instructions.md"))
    server = MCPServer("hilo", instructions=instructions, log_level="WARNING")

    @contextmanager
    def current_agent() -> Iterator[Agent]:
        """With its settings as they are now. Only a ToolError's message reaches the model."""
        try:
            yield Agent.load(home, name)
        except (HiloError, OSError) as error:
            raise ToolError(str(error)) from None

    @server.tool(annotations=_READ_ONLY, meta=_ALWAYS_LOADED)
    def workspace_memory_search(
        query: Annotated[str, Field(description='A question or keywords. Put an exact phrase in "quotes".')],
        scope: Annotated[
            Literal["all", "knowledge", "history"], Field(description="history is dated notes, knowledge the rest.")
        ] = "all",
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
    ) -> CallToolResult:
        """Search long-term memory for earlier decisions, preferences, people, facts and lessons."""
        with current_agent() as agent:
            result = search(agent, query, scope, limit, warm)
        return CallToolResult(content=[TextContent(text=_hits_as_text(result))], structured_content=result.as_json())

    @server.tool(annotations=_READ_ONLY, meta=_ALWAYS_LOADED, structured_output=False)
    def workspace_memory_read(
        path: Annotated[str, Field(description="As a search hit cites it. MEMORY.md is the contents page.")],
        start_line: int | None = None,
        end_line: int | None = None,
    ) -> str:
        """Read a note from long-term memory, or some of its lines."""
        path, first, last = parse_place(path)
        with current_agent() as agent:
            excerpt = read_note(
                agent,
                path,
                first if start_line is None else start_line,
                last if end_line is None else end_line,
                MAX_READ_CHARS,
            )
            record_read(agent, excerpt.path)
        return as_data(f"{provenance_header(excerpt)}\n{excerpt.text}")

    @server.tool(annotations=_ADDS, meta=_ALWAYS_LOADED, structured_output=False)
    def workspace_memory_handover(
        action: Literal["write", "show", "list", "close"] = "write",
        objective: str = "",
        state: Annotated[str, Field(description="What is done and what is not.")] = "",
        sources: Annotated[tuple[str, ...], Field(description="Files, commits or notes that show the state.")] = (),
        next_action: str = "",
        conversation: Annotated[str, Field(description="Which to show or close. Default: the newest here.")] = "",
    ) -> str:
        """Pass the current task to the next session or another harness at once, or look at handovers."""
        with current_agent() as agent:
            if action == "write":
                return handovers.write(agent, compose(objective, state, next_action, sources), conversation)
            if action == "list":
                return handovers.listing(agent)
            return (handovers.show if action == "show" else handovers.close)(agent, conversation)

    return server


def _hits_as_text(result: SearchResult) -> str:
    hits = [f"{citation(hit)}\n  {hit.text.replace(chr(10), chr(10) + '  ')}" for hit in result.hits]
    notice = [f"({result.notice})"] if result.notice else []
    return as_data("\n".join([*notice, *(hits or ["Nothing in memory matches."])]))
