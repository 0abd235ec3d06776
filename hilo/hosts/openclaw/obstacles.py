"""What hides Hilo in OpenClaw: its plugin lists, and each level of its tool policy."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from hilo.hosts.commands import MCP_SERVER
from hilo.hosts.openclaw.includes import IncludingSettings
from hilo.hosts.settings.layers import MAIN_TOOL, NO_HOOKS, NO_TOOLS, SOME_TOOLS, Layer

_PLUGIN = "hilo"
_OUR_TOOLS = f"{MCP_SERVER}__*"
_GROUPS = ("bundle-mcp", "group:plugins")
_SWITCHES = {
    ("plugins", "enabled"): NO_HOOKS,
    ("plugins", "entries", _PLUGIN, "hooks", "allowPromptInjection"): NO_HOOKS,
    ("mcp", "servers", MCP_SERVER, "enabled"): NO_TOOLS,
    ("skills", "entries", "remember", "enabled"): "there is no /remember",
}


def obstacles(file: Path, joins_allow_list: bool) -> Iterator[str]:
    """`joins_allow_list` is whether `connect` itself can add the plugin to `plugins.allow`."""
    top = Layer(file, IncludingSettings(file).merged())
    for keys, effect in _SWITCHES.items():
        if top.get(*keys) is False:
            yield top.obstacle(f"{'.'.join(keys)} is false", effect, "Set it to true")
    if (allowed := top.listed("plugins", "allow")) and _PLUGIN not in allowed and not joins_allow_list:
        yield top.obstacle("an included plugins.allow leaves Hilo out", NO_HOOKS, f'Add "{_PLUGIN}" to it')
    if _PLUGIN in top.listed("plugins", "deny"):
        yield top.obstacle(f"plugins.deny names {_PLUGIN}", NO_HOOKS, "Take it off that list")
    if any(top.listed("mcp", "servers", MCP_SERVER, "toolFilter", key) for key in ("include", "exclude")):
        yield top.obstacle(f"mcp.servers.{MCP_SERVER} has a toolFilter", SOME_TOOLS, "Remove it")

    agents = {f"agents.entries.{name}.": top.get("agents", "entries", name) for name in top.names("agents", "entries")}
    agents |= {f"agents.list[{place}].": agent for place, agent in enumerate(top.listed("agents", "list"))}
    for prefix, settings in ({"": top.settings} | agents).items():
        yield from _policies(f"{prefix}tools", Layer(file, Layer(file, settings).get("tools")), top)
    sandboxed = (_sandbox(prefix, Layer(file, agent), top) for prefix, agent in (agents or {"": {}}).items())
    yield from dict.fromkeys(message for messages in sandboxed for message in messages)
    for prefix, agent in ({"agents.defaults.": top.get("agents", "defaults")} | agents).items():
        if isinstance(skills := Layer(file, agent).get("skills"), list) and "remember" not in skills:
            yield top.obstacle(f"{prefix}skills leaves out remember", "there is no /remember", 'Add "remember" to it')


def _policies(name: str, tools: Layer, top: Layer) -> Iterator[str]:
    # An agent without an alsoAllow of its own has the global one.
    inherited = top.listed("tools", "alsoAllow") if tools.get("alsoAllow") is None else []
    yield from _policy(name, tools, inherited)
    for kind in ("byProvider", "toolsBySender"):
        for key in tools.names(kind):
            yield from _policy(f"{name}.{kind}.{key}", Layer(tools.file, tools.get(kind, key)), [])


def _policy(name: str, policy: Layer, inherited: list[Any]) -> Iterator[str]:
    yield from _denials(name, policy)
    allowed, also = policy.listed("allow"), policy.listed("alsoAllow")
    if allowed and not _admit([*allowed, *also]):
        yield policy.obstacle(f"{name}.allow leaves Hilo out", NO_TOOLS, f'Add "{_OUR_TOOLS}" to it')
    if policy.get("profile") == "minimal" and not _admit([*also, *inherited]):
        # OpenClaw refuses allow and alsoAllow side by side.
        remedy = "Choose another profile" if allowed else f'Add "{_OUR_TOOLS}" to {name}.alsoAllow'
        yield policy.obstacle(f"{name}.profile is minimal", NO_TOOLS, remedy)


def _sandbox(prefix: str, agent: Layer, top: Layer) -> Iterator[str]:
    """A sandbox has a list of its own, and the default one has no MCP tools. An agent's keys replace the global."""
    if (agent.get("sandbox", "mode") or top.get("agents", "defaults", "sandbox", "mode")) not in ("all", "non-main"):
        return
    keys = ("tools", "sandbox", "tools")
    name = (prefix if agent.names(*keys) else "") + ".".join(keys)
    policy = Layer(top.file, {key: it.get(*keys, key) for it in (top, agent) for key in it.names(*keys)})
    yield from _denials(name, policy)
    if policy.get("allow") != [] and not _admit([*policy.listed("allow"), *policy.listed("alsoAllow")]):
        remedy = f'Add "{_OUR_TOOLS}" to {name}.{"allow" if policy.get("allow") else "alsoAllow"}'
        yield policy.obstacle("the sandbox's tool list leaves Hilo out", f"sandboxed {NO_TOOLS}", remedy)


def _denials(name: str, policy: Layer) -> Iterator[str]:
    for pattern in map(str, policy.listed("deny")):
        if _admit([pattern]) or pattern.lower().startswith(f"{MCP_SERVER}__"):
            cause = f"{pattern} in {name}.deny covers Hilo's tools"
            yield policy.obstacle(cause, "sessions cannot call them", "Remove or narrow it")


def _admit(patterns: list[Any]) -> bool:
    spelled = (str(pattern).strip().lower() for pattern in patterns)
    return any(it in _GROUPS or fnmatchcase(f"{MCP_SERVER}__{MAIN_TOOL}", it) for it in spelled)
