"""The MCP server. It serves one agent, workspace and user, and no tool argument can choose another."""

import os
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from mcp.server.mcpserver import MCPServer

from hilo.actions.client.remote import Remote
from hilo.actions.notes.search import WarmSearchers
from hilo.capture.audience import seen_from
from hilo.home.files import read_text
from hilo.home.layout import Home
from hilo.mcp.client_server import ForwardingServer
from hilo.mcp.handover_tool import add_handover_tool
from hilo.mcp.read_tools import add_reading_tools
from hilo.mcp.toolkit import Caller, LeanServer
from hilo.mcp.write_tools import add_writing_tools
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.text.display import first_few

Server = TypeVar("Server", bound=LeanServer)


def serve(
    home: Home,
    name: str,
    folder: str | None = None,
    workspace: str | None = None,
    user: str | None = None,
    host: str | None = None,
) -> None:
    with closing(WarmSearchers()) as warm:
        build_server(home, name, warm, folder, workspace, user, host).run()


def serve_nothing() -> None:
    """Serve no tools, in a folder that is connected to no agent. A host would report a server that exits as broken."""
    MCPServer("hilo", log_level="WARNING").run()


def build_server(
    home: Home,
    name: str,
    warm: WarmSearchers,
    folder: str | None = None,
    workspace: str | None = None,
    user: str | None = None,
    host: str | None = None,
) -> MCPServer:
    here = folder or os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())

    def load_view() -> View:
        session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        return seen_from(Agent.load(home, name), workspace, user, folder=here, session=session).in_host(host)

    # In an excluded project the tools only say why they do nothing, so no instructions send the agent to them.
    caller, view = Caller(load_view, warm), load_view()
    instructions = None if view.is_excluded else _instructions([it.name for it in view.notes_folders])
    if not (agent := Agent.load(home, name)).settings.on_main_node:
        return _with_tools(LeanServer, caller, instructions, host)
    forwarding = _with_tools(ForwardingServer, caller, instructions, host)
    forwarding.remote = Remote(agent, here, workspace, user, host)
    return forwarding


def server_for(caller: Caller) -> MCPServer:
    return _with_tools(LeanServer, caller, _instructions([]))


def _instructions(notes_folders: list[str]) -> str:
    """An agent that is not told of the owner's vault would not think of searching for what is in it."""
    usual = read_text(Path(__file__).with_name("instructions.md"))
    named = first_few([f"folder:{name}/" for name in notes_folders], 5)
    return f"{usual}\nSearch also covers the owner's own notes in {named}, which are read-only.\n" if named else usual


def _with_tools(kind: type[Server], caller: Caller, instructions: str | None, host: str | None = None) -> Server:
    server = kind("hilo", instructions=instructions, log_level="WARNING")
    server.host = host
    for add_tools in (add_reading_tools, add_writing_tools, add_handover_tool):
        add_tools(server, caller)
    return server
