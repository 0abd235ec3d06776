"""Hilo's plugin for OpenClaw, and its entries in OpenClaw's settings."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from hilo.home.files import read_text
from hilo.home.layout import Home
from hilo.hosts.commands import MCP_SERVER, hook_command
from hilo.hosts.connector import Connector
from hilo.hosts.openclaw.includes import IncludingSettings
from hilo.hosts.openclaw.location import locate
from hilo.hosts.openclaw.obstacles import obstacles
from hilo.hosts.settings.entries import Items, Key
from hilo.hosts.settings.host_files import HostFile, OwnFile
from hilo.hosts.settings.learn import BESIDE_THEIR_LEARN, LearnCommand, skill
from hilo.hosts.settings.location import Location

_PLUGINS_ALLOWED = Items(("plugins", "allow"), ["hilo"], only_if_in_use=True)


class OpenClawConnector(Connector):
    variable, usual_folder = "OPENCLAW_STATE_DIR", ".openclaw"
    has_projects = False
    next_step = "Restart OpenClaw's gateway. Everyone who can write to it can then draw on this memory."

    def locate(self, profile: str | None) -> Location:
        return locate(profile)

    def files(self, home: Home, location: Location) -> list[HostFile]:
        plugin = {
            "enabled": True,
            "hooks": {"allowConversationAccess": True},
            "config": {"command": hook_command(home, "EVENT", "--connected", self.name)},
        }
        entries: list[Key | Items] = [
            Key(("mcp", "servers", MCP_SERVER), self.server(home)),
            Key(("plugins", "entries", "hilo"), plugin),
            _PLUGINS_ALLOWED,
        ]
        shipped, folder = sorted(Path(__file__).with_name("plugin").iterdir()), self.folder(location)
        return [
            *(OwnFile(folder / "extensions" / "hilo" / file.name, read_text(file)) for file in shipped),
            *IncludingSettings(self._settings_file(location)).files_for(entries),
        ]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        file = self._settings_file(location)
        (holder,) = IncludingSettings(file).files_for([_PLUGINS_ALLOWED])
        return obstacles(file, joins_allow_list=holder.entries[0].belongs_in(holder.document()))

    def learn(self, location: Location) -> LearnCommand:
        return skill(BESIDE_THEIR_LEARN, self.folder(location), Path.home() / ".agents")

    def aimed(self, command: str, location: Location) -> str:
        file = location.settings_file
        if not file or file.parent != self.folder(location):
            command = super().aimed(command, location)
        return f"OPENCLAW_CONFIG_PATH={shlex.quote(str(file))} {command}" if file else command

    def _settings_file(self, location: Location) -> Path:
        return location.settings_file or self.folder(location) / "openclaw.json"
