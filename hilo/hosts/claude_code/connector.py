"""Hilo's entries in Claude Code's settings."""

from collections.abc import Iterator
from pathlib import Path

from hilo.home.layout import Home
from hilo.hosts.claude_code.obstacles import obstacles
from hilo.hosts.commands import MCP_SERVER, hook_groups, mcp_command
from hilo.hosts.connector import Connector
from hilo.hosts.settings.entries import Items, Key
from hilo.hosts.settings.formats import JSON
from hilo.hosts.settings.host_files import HostFile, SettingsFile
from hilo.hosts.settings.learn import LearnCommand, command_text
from hilo.hosts.settings.location import Location


class ClaudeCodeConnector(Connector):
    variable, usual_folder = "CLAUDE_CONFIG_DIR", ".claude"
    transcript_folder = "projects"

    def files(self, home: Home, location: Location) -> list[HostFile]:
        hooks = [Items(("hooks", event), its) for event, its in hook_groups(home, "--connected", self.name).items()]
        allowed = Items(("permissions", "allow"), [f"mcp__{MCP_SERVER}"])
        server = Key(("mcpServers", MCP_SERVER), {"type": "stdio", **self.server(home, alwaysLoad=True)})
        return [
            SettingsFile(self.folder(location) / "settings.json", JSON, [*hooks, allowed]),
            SettingsFile(_servers_file(location), JSON, [server]),
        ]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        command = mcp_command(home, "--connected", self.name)
        return obstacles(self.folder(location) / "settings.json", _servers_file(location), command, project)

    def learn(self, location: Location) -> LearnCommand:
        fields, folder = 'argument-hint: "[what to remember]"\ndisable-model-invocation: true', self.folder(location)
        text = command_text(fields, "\nThe text, if any: $ARGUMENTS\n")
        return LearnCommand("/learn", folder / "commands/learn.md", text, (folder / "skills/learn/SKILL.md",))


def _servers_file(location: Location) -> Path:
    return (location.moved_to or Path.home()) / ".claude.json"
