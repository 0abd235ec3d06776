"""Where each host keeps its files, and what Hilo puts into them.

The entries name no agent. They go once into the user's own settings, and each session's folder picks the agent. A
host does not read a project's settings from all of its subfolders, so entries kept there would miss sessions.
"""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from hilo.actions.connect import locations
from hilo.actions.connect.entries import Items, Key
from hilo.actions.connect.formats import JSON, TOML, YAML
from hilo.actions.connect.host_files import HostFile, OwnFile, SettingsFile
from hilo.actions.connect.includes import IncludingSettings
from hilo.actions.connect.learn import LearnCommand, claude_command, skill
from hilo.actions.connect.locations import Location
from hilo.actions.connect.obstacles import claude_code, codex, hermes, openclaw
from hilo.actions.sessions.host_commands import HOOK_TIMEOUT_SECONDS, MCP_SERVER, hook_command, hook_groups, mcp_command
from hilo.errors import UsageError
from hilo.home.files import read_text
from hilo.home.layout import Home

# In tokens. Codex's default would cut a full part short.
_CODEX_CONTEXT_LIMIT = 10_000
# Hermes and OpenClaw have a /learn built in, which writes skills.
_BESIDE_THEIR_LEARN = "/remember"
_PLUGINS_ALLOWED = Items(("plugins", "allow"), ["hilo"], only_if_in_use=True)


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    # The variable that moves the host's folder, and where that is without it.
    variable: str
    default: str
    transcripts: str
    # Takes a profile's name, or None for the one in use.
    locate: Callable[[str | None], Location]
    files: Callable[[Home, Path, Location], list[HostFile]]
    # Yields a warning for each setting that would hide Hilo. The last argument is the project.
    obstacles: Callable[[Home, Path, Location, Path | None], Iterator[str]]
    learn: Callable[[Path], LearnCommand]
    has_projects: bool
    next_step: str
    # Whether the host in that folder skips Hilo's hooks until the owner takes the next step.
    awaits_approval: Callable[[Path], bool] = field(default=lambda _: False)

    def folder(self, location: Location) -> Path:
        return location.moved_to or Path.home() / self.default

    def transcripts_at(self, location: Location) -> Path:
        return (location.state or self.folder(location)) / self.transcripts

    def files_at(self, home: Home, location: Location) -> list[HostFile]:
        return self.files(home, self.folder(location), location)

    def obstacles_at(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        return self.obstacles(home, self.folder(location), location, project)

    def learn_at(self, location: Location) -> LearnCommand:
        return self.learn(self.folder(location))


def host_named(name: str) -> Host:
    name = name.strip().lower().replace("_", "-").replace(" ", "-")
    if name not in HOSTS:
        raise UsageError(
            f"Hilo cannot connect to {name[:40]!r}.",
            f"Use one of {', '.join(HOSTS)}. For any other host, see `hilo source add jsonl` and `hilo context`.",
        )
    return HOSTS[name]


def _server(home: Home, harness: str, **more: Any) -> Mapping[str, Any]:
    command, *arguments = mcp_command(home, "--connected", harness)
    return {"command": command, "args": arguments, **more}


def _claude_code(home: Home, folder: Path, location: Location) -> list[HostFile]:
    groups = hook_groups(home, "--connected", "claude-code")
    hooks = [Items(("hooks", event), its_groups) for event, its_groups in groups.items()]
    server = Key(("mcpServers", MCP_SERVER), {"type": "stdio", **_server(home, "claude-code", alwaysLoad=True)})
    return [
        SettingsFile(folder / "settings.json", JSON, [*hooks, Items(("permissions", "allow"), [f"mcp__{MCP_SERVER}"])]),
        SettingsFile(_claude_servers(location), JSON, [server]),
    ]


def _claude_servers(location: Location) -> Path:
    return (location.moved_to or Path.home()) / ".claude.json"


def _claude_obstacles(home: Home, folder: Path, location: Location, project: Path | None) -> Iterator[str]:
    command = mcp_command(home, "--connected", "claude-code")
    return claude_code.obstacles(folder / "settings.json", _claude_servers(location), command, project)


def _codex(home: Home, folder: Path, _: Location) -> list[HostFile]:
    groups = hook_groups(home, "--connected", "codex", failures=False)
    for hook in (*groups["SessionStart"][0]["hooks"], *groups["UserPromptSubmit"][0]["hooks"]):
        hook["additionalContextLimit"] = _CODEX_CONTEXT_LIMIT
    server = _server(home, "codex", default_tools_approval_mode="approve")
    return [
        SettingsFile(folder / "hooks.json", JSON, [Items(("hooks", event), its) for event, its in groups.items()]),
        SettingsFile(folder / "config.toml", TOML, [Key(("mcp_servers", MCP_SERVER), server)]),
    ]


def _hermes(home: Home, folder: Path, _: Location) -> list[HostFile]:
    def hook(name: str, event: str) -> Items:
        command = shlex.join(hook_command(home, event, "--connected", "hermes"))
        return Items(("hooks", name), [{"command": command, "timeout": HOOK_TIMEOUT_SECONDS}])

    server = Key(("mcp_servers", MCP_SERVER), _server(home, "hermes"))
    hooks = (hook("pre_llm_call", "prompt"), hook("on_session_end", "session-end"))
    return [SettingsFile(folder / "config.yaml", YAML, [server, *hooks])]


def _openclaw(home: Home, folder: Path, location: Location) -> list[HostFile]:
    program, *arguments = hook_command(home, "EVENT", "--connected", "openclaw")
    plugin = {
        "enabled": True,
        "hooks": {"allowConversationAccess": True},
        "config": {"command": [program, *arguments]},
    }
    entries: list[Key | Items] = [
        Key(("mcp", "servers", MCP_SERVER), _server(home, "openclaw")),
        Key(("plugins", "entries", "hilo"), plugin),
        _PLUGINS_ALLOWED,
    ]
    shipped = sorted(Path(__file__).with_name("openclaw_plugin").iterdir())
    return [
        *(OwnFile(folder / "extensions" / "hilo" / file.name, read_text(file)) for file in shipped),
        *IncludingSettings(location.settings_file or folder / "openclaw.json").files_for(entries),
    ]


def _openclaw_obstacles(home: Home, folder: Path, location: Location, project: Path | None) -> Iterator[str]:
    file = location.settings_file or folder / "openclaw.json"
    (holder,) = IncludingSettings(file).files_for([_PLUGINS_ALLOWED])
    return openclaw.obstacles(file, joins_allow_list=holder.entries[0].belongs_in(holder.document()))


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-code",
            "Claude Code",
            "CLAUDE_CONFIG_DIR",
            ".claude",
            "projects",
            partial(locations.by_variable, "CLAUDE_CONFIG_DIR"),
            _claude_code,
            _claude_obstacles,
            claude_command,
            has_projects=True,
            next_step="Sessions that start from now on have the memory.",
        ),
        Host(
            "codex",
            "Codex",
            "CODEX_HOME",
            ".codex",
            "",
            partial(locations.by_variable, "CODEX_HOME"),
            _codex,
            lambda home, folder, _, project: codex.obstacles(folder, mcp_command(home)[0], project),
            lambda folder: skill("$learn", folder, Path.home() / ".agents"),
            has_projects=True,
            next_step="Codex skips hooks that you have not approved: start it and trust Hilo's under /hooks.",
            awaits_approval=codex.awaits_approval,
        ),
        Host(
            "openclaw",
            "OpenClaw",
            "OPENCLAW_STATE_DIR",
            ".openclaw",
            "",
            locations.openclaw,
            _openclaw,
            _openclaw_obstacles,
            lambda folder: skill(_BESIDE_THEIR_LEARN, folder, Path.home() / ".agents"),
            has_projects=False,
            next_step="Restart OpenClaw's gateway. Everyone who can write to it can then draw on this memory.",
        ),
        Host(
            "hermes",
            "Hermes",
            "HERMES_HOME",
            ".hermes",
            "",
            locations.hermes,
            _hermes,
            lambda _home, folder, _location, _project: hermes.obstacles(folder / "config.yaml"),
            lambda folder: skill(_BESIDE_THEIR_LEARN, folder),
            has_projects=False,
            next_step="Hermes skips hooks that you have not approved: start it once in a terminal and allow both.",
            awaits_approval=hermes.awaits_approval,
        ),
    )
}
