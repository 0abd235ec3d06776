"""The official MCP client, talking to a real `hilo mcp` process."""

import os
import sys

from mcp import Client, StdioServerParameters


def client_of(agent_name="scout"):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "hilo", "mcp", "--agent", agent_name], env=dict(os.environ)
    )
    return Client(command)
