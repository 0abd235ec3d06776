"""What every tool is built from: the caller, and one way to be registered and to answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from hilo.actions.notes.search import WarmSearchers
from hilo.capture.projects import require_on_the_record
from hilo.errors import HiloError
from hilo.host_registry import HOSTS
from hilo.memory.view import View
from hilo.recall.frames import as_data
from hilo.recall.sections import leading_lines

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

MAX_READ_CHARS = 40_000

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(destructive_hint=False, open_world_hint=False)
CHANGES = ToolAnnotations(destructive_hint=True, open_world_hint=False)
# Claude Code otherwise shows the model only a tool's name.
ALWAYS_LOADED = {"anthropic/alwaysLoad": True}


@dataclass(frozen=True)
class Caller:
    load_view: Callable[[], View]
    warm: WarmSearchers

    @contextmanager
    def view(self) -> Iterator[View]:
        """The caller's view, loaded anew. Errors become ToolErrors, whose message alone reaches the model."""
        try:
            require_on_the_record(view := self.load_view())
            yield view
        except HiloError as error:
            raise ToolError(as_data(f"{error}\n{leading_lines(error.details, MAX_READ_CHARS)}".strip())) from None
        except OSError as error:
            raise ToolError(str(error)) from None


class LeanServer(MCPServer):
    """A server whose schemas have no titles or empty defaults, since every session pays for their tokens."""

    # The host that started the server, if `connect` gave it the entry.
    host: str | None = None

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        result = await self.result_of(name, arguments, context)
        is_repeated = self.host in HOSTS and HOSTS[self.host].repeats_results
        return result.model_copy(update={"structured_content": None}) if is_repeated else result

    async def result_of(self, name: str, arguments: dict[str, Any], context: Any) -> Any:
        return await super().call_tool(name, arguments, context)

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _lean(tool.input_schema)}) for tool in tools]


def answer(text: str, data: "DataclassInstance | dict[str, Any]") -> CallToolResult:
    structured = data if isinstance(data, dict) else asdict(data)
    return CallToolResult(content=[TextContent(text=as_data(text))], structured_content=structured)


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    lean = {key: value for key, value in schema.items() if key != "title" and value not in (None, "", [], False)}
    # An optional argument is simply left out.
    lean |= next((option for option in lean.pop("anyOf", ()) if option.get("type") != "null"), {})
    if "properties" in lean:
        lean["properties"] = {name: _lean(value) for name, value in lean["properties"].items()}
    return lean
