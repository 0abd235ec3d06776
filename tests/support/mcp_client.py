"""The official MCP client, talking to a real `hilo mcp` process."""

import os
import sys

import anyio
from mcp import Client, StdioServerParameters

from hilo.actions.notes.search import WarmSearchers
from hilo.mcp.server import build_server


def client_of(agent_name="scout", *flags, folder=None):
    arguments = ["-m", "hilo", "mcp", "--agent", agent_name, *flags]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=folder))


def tools_of(agent, **audience):
    """Calls tools through the official client, in this process."""

    def call(tool, **arguments):
        async def session():
            async with Client(build_server(agent.home, agent.name, WarmSearchers(), **audience)) as client:
                return await client.call_tool(f"workspace_memory_{tool}", arguments)

        return anyio.run(session)

    return call
