"""What hides Hilo in Codex: the user's, the project's and the administrator's settings."""

import json
from collections.abc import Iterator
from pathlib import Path

from hilo.hosts.commands import MCP_SERVER
from hilo.hosts.settings.entries import at, is_our_hook
from hilo.hosts.settings.formats import JSON, TOML
from hilo.hosts.settings.layers import (
    NO_HOOKS,
    NO_TOOLS,
    SOME_TOOLS,
    Layer,
    in_force,
    project_files,
    read_layers,
    system_path,
)

_SERVER = ("mcp_servers", MCP_SERVER)
_SWITCHES = {
    (*_SERVER, "enabled"): NO_TOOLS,
    ("features", "hooks"): NO_HOOKS,
    ("features", "codex_hooks"): NO_HOOKS,
}


def obstacles(folder: Path, program: str, project: Path | None) -> Iterator[str]:
    system, of_project = system_path("etc/codex"), project_files(project, ".codex/config.toml")
    required = list(read_layers([system / "requirements.toml"], TOML))
    files = [system / "config.toml", folder / "config.toml", *of_project, system / "managed_config.toml"]
    layers = list(read_layers(files, TOML))

    for keys, effect in _SWITCHES.items():
        if (layer := in_force([*layers, *required], *keys)) and layer.get(*keys) is False:
            yield layer.obstacle(f"{'.'.join(keys)} is false", effect, "Set it to true")
    if layer := in_force(layers, *_SERVER, "enabled_tools"):
        yield layer.obstacle(f"mcp_servers.{MCP_SERVER} has enabled_tools", SOME_TOOLS, "Remove it")
    if (layer := in_force(layers, *_SERVER, "disabled_tools")) and layer.listed(*_SERVER, "disabled_tools"):
        yield layer.obstacle(f"mcp_servers.{MCP_SERVER} has disabled_tools", SOME_TOOLS, "Remove it")
    for layer in layers:
        yield from _switched_off(layer, folder)
    for layer in required:
        yield from _requirements(layer, program)


def awaits_approval(folder: Path) -> bool:
    """Whether a hook of Hilo's was never trusted. Only Codex can tell whether a trusted one has changed since."""
    ours = list(_our_hooks(folder / "hooks.json"))
    layers = list(read_layers([folder / "config.toml"], TOML))
    return not all(in_force(layers, "hooks", "state", name, "trusted_hash") for name in ours)


def _switched_off(layer: Layer, folder: Path) -> Iterator[str]:
    off = {name for name in layer.names("hooks", "state") if layer.get("hooks", "state", name, "enabled") is False}
    if off and off & set(_our_hooks(folder / "hooks.json")):
        yield layer.obstacle("hooks.state turns off a hook of Hilo's", "sessions go without it", "Enable it in /hooks")
    for skill in layer.listed("skills", "config"):
        is_ours = at(skill, ["name"]) == "learn" or str(at(skill, ["path"])).startswith(f"{folder}/skills/learn/")
        if is_ours and at(skill, ["enabled"]) is False:
            yield layer.obstacle("skills.config turns off learn", "there is no $learn", "Remove that entry")


def _our_hooks(file: Path) -> Iterator[str]:
    """Hilo's hooks, as Codex names them in its state: the file, the event, and the places of group and hook."""
    for layer in read_layers([file], JSON):
        for event in layer.names("hooks"):
            spelled = "".join(f"_{it.lower()}" if it.isupper() else it for it in event).lstrip("_")
            for group_place, group in enumerate(layer.listed("hooks", event)):
                for place, hook in enumerate(Layer(file, group).listed("hooks")):
                    if is_our_hook(hook):
                        yield f"{file}:{spelled}:{group_place}:{place}"


def _requirements(layer: Layer, program: str) -> Iterator[str]:
    if layer.get("allow_managed_hooks_only") is True:
        yield layer.obstacle("allow_managed_hooks_only is true", NO_HOOKS, "Ask your administrator to lift it")
    allowed = layer.get(*_SERVER, "identity", "command")
    if layer.get("mcp_servers") is not None and program not in (allowed, at(allowed, ["executable"])):
        entry = f"[mcp_servers.{MCP_SERVER}] with identity = {{ command = {json.dumps(program)} }}"
        yield layer.obstacle("mcp_servers leaves Hilo out", NO_TOOLS, f"Ask your administrator to add {entry}")
