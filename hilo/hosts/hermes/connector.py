"""Hilo's entries in Hermes's settings."""

from collections.abc import Iterator
from pathlib import Path

from hilo.home.layout import Home
from hilo.hosts.commands import HOOK_TIMEOUT_SECONDS, MCP_SERVER
from hilo.hosts.connector import Connector
from hilo.hosts.hermes.location import locate
from hilo.hosts.hermes.obstacles import awaits_approval, obstacles
from hilo.hosts.settings.entries import Items, Key
from hilo.hosts.settings.formats import YAML
from hilo.hosts.settings.host_files import HostFile, SettingsFile
from hilo.hosts.settings.learn import BESIDE_THEIR_LEARN, LearnCommand, skill
from hilo.hosts.settings.location import DEFAULT_PROFILE, Location


class HermesConnector(Connector):
    variable, usual_folder = "HERMES_HOME", ".hermes"
    has_projects = False
    next_step = "Hermes skips hooks that you have not approved: start it once in a terminal and allow both."

    def locate(self, profile: str | None) -> Location:
        return locate(profile)

    def files(self, home: Home, location: Location) -> list[HostFile]:
        def hook(name: str, event: str) -> Items:
            return Items(("hooks", name), [{"command": self.hook(home, event), "timeout": HOOK_TIMEOUT_SECONDS}])

        server = Key(("mcp_servers", MCP_SERVER), self.server(home))
        hooks = (hook("pre_llm_call", "prompt"), hook("on_session_end", "session-end"))
        return [SettingsFile(self.folder(location) / "config.yaml", YAML, [server, *hooks])]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        return obstacles(self.folder(location) / "config.yaml")

    def learn(self, location: Location) -> LearnCommand:
        return skill(BESIDE_THEIR_LEARN, self.folder(location))

    def awaits_approval(self, folder: Path) -> bool:
        return awaits_approval(folder)

    def aimed(self, command: str, location: Location) -> str:
        is_root = self.folder(location).parent.name != "profiles"
        return super().aimed(f"{command} --profile {DEFAULT_PROFILE}" if is_root else command, location)
