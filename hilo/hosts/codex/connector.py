"""Hilo's entries in Codex's settings."""

from collections.abc import Iterator
from pathlib import Path

from hilo.home.layout import Home
from hilo.hosts.codex.obstacles import awaits_approval, obstacles
from hilo.hosts.commands import MCP_SERVER, hook_groups, mcp_command
from hilo.hosts.connector import Connector
from hilo.hosts.settings.entries import Items, Key
from hilo.hosts.settings.formats import JSON, TOML
from hilo.hosts.settings.host_files import HostFile, SettingsFile
from hilo.hosts.settings.learn import LearnCommand, skill
from hilo.hosts.settings.location import Location

# In tokens. Codex's default would cut a full part short.
_CONTEXT_LIMIT = 10_000


class CodexConnector(Connector):
    variable, usual_folder = "CODEX_HOME", ".codex"
    next_step = "Codex skips hooks that you have not approved: start it and trust Hilo's under /hooks."

    def files(self, home: Home, location: Location) -> list[HostFile]:
        folder, groups = self.folder(location), hook_groups(home, "--connected", self.name, failures=False)
        for hook in (*groups["SessionStart"][0]["hooks"], *groups["UserPromptSubmit"][0]["hooks"]):
            hook["additionalContextLimit"] = _CONTEXT_LIMIT
        server = self.server(home, default_tools_approval_mode="approve")
        return [
            SettingsFile(folder / "hooks.json", JSON, [Items(("hooks", event), its) for event, its in groups.items()]),
            SettingsFile(folder / "config.toml", TOML, [Key(("mcp_servers", MCP_SERVER), server)]),
        ]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        return obstacles(self.folder(location), mcp_command(home)[0], project)

    def learn(self, location: Location) -> LearnCommand:
        return skill("$learn", self.folder(location), Path.home() / ".agents")

    def awaits_approval(self, folder: Path) -> bool:
        return awaits_approval(folder)
