"""A client's MCP server. It lists the tools itself, so a session starts even while the main node is away."""

import os
from collections.abc import Callable
from typing import Any

from anyio import to_thread
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult

from hilo.actions.client.remote import Remote
from hilo.capture.projects import require_on_the_record
from hilo.errors import HiloError, UnreachableError
from hilo.mcp.toolkit import LeanServer
from hilo.memory.view import View


class ForwardingServer(LeanServer):
    remote: Remote
    load_view: Callable[[], View]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: object = None) -> CallToolResult:
        session = os.environ.get("CLAUDE_CODE_SESSION_ID")
        try:
            # What is off the record on this computer must not reach the main node, even as a query.
            require_on_the_record(await to_thread.run_sync(self.load_view))
            return CallToolResult.model_validate(
                await to_thread.run_sync(self.remote.call_tool, name, arguments, session)
            )
        except UnreachableError as error:
            raise ToolError(f"{error.cause} Go on without memory, tell the owner, and try again later.") from None
        except HiloError as error:
            raise ToolError(str(error)) from None
