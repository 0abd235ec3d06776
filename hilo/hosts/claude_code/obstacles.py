"""What hides Hilo in Claude Code: the user's, the project's and the administrator's settings."""

import json
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from hilo.hosts.commands import MCP_SERVER
from hilo.hosts.settings.formats import JSON
from hilo.hosts.settings.layers import (
    MAIN_TOOL,
    NO_HOOKS,
    NO_TOOLS,
    Layer,
    in_force,
    project_files,
    read_layers,
    system_path,
)

_MANAGED = "Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "etc/claude-code"
_RULE = f"mcp__{MCP_SERVER}"
_ASK = "Ask your administrator to"


def obstacles(settings: Path, servers: Path, command: list[str], project: Path | None) -> Iterator[str]:
    of_project = project_files(project, ".claude/settings.json", ".claude/settings.local.json")
    folder = system_path(_MANAGED)
    managed_files = [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]
    managed = list(read_layers(managed_files, JSON))
    layers = [*read_layers([settings, *of_project], JSON), *managed]

    if layer := _switched_on(layers, "disableAllHooks"):
        yield layer.obstacle("disableAllHooks is on", NO_HOOKS, "Remove it")
    for layer in layers:
        yield from _rules(layer, command)
    yield from _allow_list(managed if _switched_on(managed, "allowManagedMcpServersOnly") else layers, command)
    yield from _locks(managed)
    for layer in read_layers([folder / "managed-mcp.json"], JSON):
        if MCP_SERVER not in layer.names("mcpServers"):
            remedy = f"{_ASK} add mcpServers.{MCP_SERVER} from {servers}"
            yield layer.obstacle("the only servers that may run are listed", NO_TOOLS, remedy)
    for layer in read_layers([servers], JSON):
        for place in layer.names("projects"):
            is_served = project is None or Path(place).is_relative_to(project)
            if is_served and MCP_SERVER in layer.listed("projects", place, "disabledMcpServers"):
                cause = f"disabledMcpServers of {place} names {MCP_SERVER}"
                yield layer.obstacle(cause, f"{NO_TOOLS} there", "Enable it there under /mcp")
    if (layer := in_force(layers, "skillOverrides", "learn")) and layer.get("skillOverrides", "learn") == "off":
        yield layer.obstacle("skillOverrides.learn is off", "there is no /learn", "Remove it")


def _rules(layer: Layer, command: list[str]) -> Iterator[str]:
    for kind, effect in (("deny", "sessions cannot call them"), ("ask", "each call waits for approval")):
        for rule in filter(_covers_ours, map(str, layer.listed("permissions", kind))):
            yield layer.obstacle(f"{rule} in permissions.{kind} covers Hilo's tools", effect, "Remove or narrow it")
    if any(it in ({"serverName": MCP_SERVER}, {"serverCommand": command}) for it in layer.listed("deniedMcpServers")):
        yield layer.obstacle("deniedMcpServers names Hilo's server", NO_TOOLS, "Remove that entry")


def _covers_ours(rule: str) -> bool:
    return rule == _RULE or rule.startswith(f"{_RULE}__") or fnmatchcase(f"{_RULE}__{MAIN_TOOL}", rule)


def _allow_list(layers: list[Layer], command: list[str]) -> Iterator[str]:
    """The layers' lists add up. Once any entry names a command, a name alone admits no local server."""
    if lists := [layer for layer in layers if isinstance(layer.get("allowedMcpServers"), list)]:
        entries = [entry for layer in lists for entry in layer.listed("allowedMcpServers")]
        by_command = any(isinstance(entry, dict) and "serverCommand" in entry for entry in entries)
        if (needed := {"serverCommand": command} if by_command else {"serverName": MCP_SERVER}) not in entries:
            yield lists[0].obstacle("allowedMcpServers leaves Hilo out", NO_TOOLS, f"Add {json.dumps(needed)} to it")


def _locks(managed: list[Layer]) -> Iterator[str]:
    if layer := _switched_on(managed, "allowManagedHooksOnly"):
        yield layer.obstacle("allowManagedHooksOnly is on", NO_HOOKS, f"{_ASK} lift it")
    allowed = (str(rule) for layer in managed for rule in layer.listed("permissions", "allow"))
    if (layer := _switched_on(managed, "allowManagedPermissionRulesOnly")) and not any(map(_covers_ours, allowed)):
        remedy = f'{_ASK} add "{_RULE}" to permissions.allow'
        yield layer.obstacle("allowManagedPermissionRulesOnly is on", "Hilo's tools wait for approval", remedy)
    key = "strictPluginOnlyCustomization"
    for layer in managed:
        for surface, effect in (("mcp", NO_TOOLS), ("hooks", NO_HOOKS), ("skills", "there is no /learn")):
            if layer.get(key) is True or surface in layer.listed(key):
                yield layer.obstacle(f"{key} covers {surface}", effect, f"{_ASK} leave {surface} out of it")


def _switched_on(layers: list[Layer], key: str) -> Layer | None:
    return layer if (layer := in_force(layers, key)) and layer.get(key) is True else None
