"""A client's MCP server. It lists the tools itself, so a session starts even while the main node is away."""

import os
from typing import Any

from anyio import to_thread
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult

from hilo.actions.client.remote import Remote
from hilo.errors import HiloError, UnreachableError
from hilo.mcp.toolkit import LeanServer


class ForwardingServer(LeanServer):
    remote: Remote

    async def result_of(self, name: str, arguments: dict[str, Any], context: object) -> CallToolResult:
        session = os.environ.get("CLAUDE_CODE_SESSION_ID")
        try:
            return CallToolResult.model_validate(
                await to_thread.run_sync(self.remote.call_tool, name, arguments, session)
            )
        except UnreachableError as error:
            raise ToolError(f"{error.cause} Go on without memory, tell the owner, and try again later.") from None
        except HiloError as error:
            raise ToolError(str(error)) from None
