"""What hides Hilo in Hermes: the profile's settings, and the administrator's over them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hilo.hosts.commands import MCP_SERVER
from hilo.hosts.settings.entries import at, is_our_hook
from hilo.hosts.settings.formats import JSON, YAML
from hilo.hosts.settings.layers import (
    NO_HOOKS,
    NO_TOOLS,
    SOME_TOOLS,
    Layer,
    in_force,
    read_layers,
    system_path,
)

_SERVER = ("mcp_servers", MCP_SERVER)
_TOOLSETS = (MCP_SERVER, f"mcp-{MCP_SERVER}")


def obstacles(settings: Path) -> Iterator[str]:
    managed = Path(os.environ.get("HERMES_MANAGED_DIR") or system_path("etc/hermes")) / "config.yaml"
    layers = list(read_layers([settings, managed], YAML))

    if (layer := in_force(layers, *_SERVER, "enabled")) and _is_off(layer.get(*_SERVER, "enabled")):
        yield layer.obstacle(f"mcp_servers.{MCP_SERVER}.enabled is off", NO_TOOLS, "Set it to true")
    for key in ("include", "exclude"):
        if (layer := in_force(layers, *_SERVER, "tools", key)) and layer.listed(*_SERVER, "tools", key):
            yield layer.obstacle(f"mcp_servers.{MCP_SERVER}.tools has {key}", SOME_TOOLS, "Remove it")
    keys = ("agent", "disabled_toolsets")
    if (layer := in_force(layers, *keys)) and any(it in _TOOLSETS for it in layer.listed(*keys)):
        yield layer.obstacle("agent.disabled_toolsets names Hilo", NO_TOOLS, "Take it off that list")
    servers = {
        name
        for layer in layers
        for name in layer.names("mcp_servers")
        if not _is_off(layer.get("mcp_servers", name, "enabled"))
    }
    for layer in layers:
        yield from _platforms(layer, servers)
        if layer.file == managed and layer.get("hooks", "pre_llm_call") is not None:
            remedy = f"Ask your administrator to add Hilo's hook from {settings}"
            yield layer.obstacle("hooks.pre_llm_call replaces your own", NO_HOOKS, remedy)
        for where in (("disabled",), *(("platform_disabled", it) for it in layer.names("skills", "platform_disabled"))):
            if "remember" in layer.listed("skills", *where):
                cause = f"skills.{'.'.join(map(str, where))} names remember"
                yield layer.obstacle(cause, "there is no /remember", "Take it off that list")


def awaits_approval(folder: Path) -> bool:
    """Whether a hook of Hilo's is missing from the list of commands that the owner has allowed."""
    lists = read_layers([folder / "shell-hooks-allowlist.json"], JSON)
    approved = [(at(it, ["event"]), at(it, ["command"])) for layer in lists for it in layer.listed("approvals")]
    return any(
        is_our_hook(hook) and (event, hook["command"]) not in approved
        for layer in read_layers([folder / "config.yaml"], YAML)
        if _is_off(layer.get("hooks_auto_accept") or False)
        for event in layer.names("hooks")
        for hook in layer.listed("hooks", event)
    )


def _platforms(layer: Layer, servers: set[str]) -> Iterator[str]:
    """A platform's list that names any MCP server is an allow list of servers."""
    for platform in layer.names("platform_toolsets"):
        toolsets, name = set(map(str, layer.listed("platform_toolsets", platform))), f"platform_toolsets.{platform}"
        if "no_mcp" in toolsets:
            yield layer.obstacle(f"{name} has no_mcp", f"{NO_TOOLS} there", f"Put {MCP_SERVER} in its place")
        elif toolsets & servers and toolsets.isdisjoint(_TOOLSETS):
            yield layer.obstacle(f"{name} names other MCP servers", f"{NO_TOOLS} there", f"Add {MCP_SERVER} to it")


def _is_off(value: Any) -> bool:
    return str(value).strip().lower() in ("false", "0", "no", "off")
