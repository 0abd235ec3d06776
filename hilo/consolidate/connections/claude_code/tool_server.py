"""The MCP server that Claude Code starts for a maintenance turn. It passes each call on to Hilo, which answers it.

Run as a script, with the socket's path. It imports nothing of Hilo, so that it starts quickly.
"""

import gc
import json
import sys
from typing import Any

import anyio
import pydantic

# Claude Code otherwise shows the model only a tool's name, and swaps a long note for the name of a file.
_TOOL_META = {"anthropic/alwaysLoad": True, "anthropic/maxResultSizeChars": 500_000}


async def _ask(address: str, request: dict[str, object]) -> Any:
    try:
        async with await anyio.connect_unix(address) as link:
            await link.send(json.dumps(request).encode() + b"\n")
            return json.loads(b"".join([chunk async for chunk in link]))
    except (OSError, ValueError, anyio.BrokenResourceError):
        # Hilo has ended the turn. Any answer, even an error, would start a model call that nobody meters.
        await anyio.sleep_forever()


async def _serve(address: str) -> None:
    # Every turn waits for this import. Of the SDK's hundreds of models, only the few in use need their validators.
    pydantic.BaseModel.model_config["defer_build"] = True
    gc.disable()
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    gc.freeze()
    gc.enable()

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(**tool, _meta=_TOOL_META) for tool in await _ask(address, {})])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await _ask(address, {"use": dict(call.meta or {}).get("claudecode/toolUseId")})
        return types.CallToolResult(content=[types.TextContent(text=result["text"])], is_error=result["is_error"])

    server = Server("hilo", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(_serve, sys.argv[1])
