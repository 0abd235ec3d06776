"""Hilo's server in Claude Desktop's settings."""

import shlex
import sys

from hilo.home.layout import Home
from hilo.hosts.commands import MCP_SERVER
from hilo.hosts.connector import Connector
from hilo.hosts.settings.entries import Key
from hilo.hosts.settings.formats import JSON
from hilo.hosts.settings.host_files import HostFile, SettingsFile
from hilo.hosts.settings.location import Location, moved_by_xdg


class ClaudeDesktopConnector(Connector):
    usual_folder = "Library/Application Support/Claude" if sys.platform == "darwin" else ".config/Claude"
    has_projects = has_hooks = False
    next_step = (
        "Quit Claude Desktop completely and start it again. If it was running, it may undo this: `hilo doctor` tells."
    )

    def location(self) -> Location:
        return Location(None if sys.platform == "darwin" else moved_by_xdg("Claude"))

    def transcripts(self, location: Location) -> None:
        return None

    def files(self, home: Home, location: Location) -> list[HostFile]:
        server = Key(("mcpServers", MCP_SERVER), self.server(home))
        return [SettingsFile(self.folder(location) / "claude_desktop_config.json", JSON, [server])]

    def aimed(self, command: str, location: Location) -> str:
        return f"XDG_CONFIG_HOME={shlex.quote(str(self.folder(location).parent))} {command}"
