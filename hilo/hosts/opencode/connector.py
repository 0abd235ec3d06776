"""Hilo's plugin for OpenCode, its entry in OpenCode's settings, and what would hide them."""

import json
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from hilo.capture.readers.injected import HILO_TAG
from hilo.home.files import read_text
from hilo.home.layout import Home
from hilo.hosts.commands import MCP_SERVER, hook_command, mcp_command
from hilo.hosts.connector import Connector
from hilo.hosts.settings.entries import Key, at
from hilo.hosts.settings.formats import JSONC
from hilo.hosts.settings.host_files import HostFile, OwnFile, SettingsFile
from hilo.hosts.settings.layers import MAIN_TOOL, NO_TOOLS, in_force, project_files, read_layers
from hilo.hosts.settings.learn import LearnCommand, command_text
from hilo.hosts.settings.location import Location, moved_by_xdg, path_in

# OpenCode merges both, and the later one wins.
_SETTINGS = ("opencode.json", "opencode.jsonc")
# Version 2 prefers the second, and both versions take either.
_FLAT, _NESTED = ("mcp", MCP_SERVER), ("mcp", "servers", MCP_SERVER)


class OpenCodeConnector(Connector):
    variable, usual_folder = "OPENCODE_CONFIG_DIR", ".config/opencode"
    next_step = "Restart OpenCode, and its background service if it has one. Sessions then have the memory."

    def location(self) -> Location:
        return Location(super().location().moved_to or moved_by_xdg("opencode"))

    def transcripts(self, location: Location) -> Path:
        data = (path_in("XDG_DATA_HOME", Path.home()) or Path.home() / ".local/share") / "opencode"
        database = data / os.environ.get("OPENCODE_DB", "").strip()
        return database if os.path.isfile(database) else data  # noqa: PTH113 (this never raises)

    def is_installed(self) -> bool:
        return super().is_installed() or self.transcripts(self.location()).exists()

    def files(self, home: Home, location: Location) -> list[HostFile]:
        command = json.dumps(hook_command(home, "EVENT", "--connected", self.name))
        plugin = read_text(Path(__file__).with_name("plugin.js")).replace('["hilo-hook", "EVENT"]', command, 1)
        # In code mode, version 2 would hide the tools behind one that runs scripts.
        server = {"type": "local", "command": mcp_command(home, "--connected", self.name), "codemode": False}
        file, keys = _place_for_server(folder := self.folder(location))
        return [
            OwnFile(folder / "plugins/hilo.js", plugin, "--connected"),
            SettingsFile(file, JSONC, [Key(keys, server)]),
        ]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        of_project = project_files(project, *_SETTINGS, *(f".opencode/{name}" for name in _SETTINGS))
        layers = list(read_layers([*(self.folder(location) / name for name in _SETTINGS), *of_project], JSONC))
        for server in (_FLAT, _NESTED):
            for switch, off in (("enabled", False), ("disabled", True)):
                if (layer := in_force(layers, *server, switch)) and layer.get(*server, switch) is off:
                    yield layer.obstacle(f"{'.'.join(server)}.{switch} is {json.dumps(off)}", NO_TOOLS, "Remove it")
        for section, off_value in (("tools", False), ("permission", "deny")):
            rules = [(it, rule) for it in layers for rule in it.names(section)]
            # Of the rules that fit, the last one counts.
            for it, rule in [pair for pair in rules if fnmatchcase(f"{MCP_SERVER}_{MAIN_TOOL}", pair[1])][-1:]:
                if it.get(section, rule) == off_value:
                    yield it.obstacle(f"{rule} in {section} covers Hilo's tools", NO_TOOLS, "Remove or narrow it")

    def learn(self, location: Location) -> LearnCommand:
        """OpenCode stores a command's text as the owner's words, so ours stands inside the tag that capture removes."""
        text = command_text("", f"</{HILO_TAG}>\n\n/learn $ARGUMENTS\n", opening=f"<{HILO_TAG}>\n")
        folder = self.folder(location)
        return LearnCommand("/learn", folder / "commands/learn.md", text, (folder / "command/learn.md",))


def _place_for_server(folder: Path) -> tuple[Path, tuple[str, ...]]:
    """The file and the keys that have an entry of our name already, or else those that the owner uses."""
    files = [folder / name for name in reversed(_SETTINGS)]
    for layer in (layers := list(read_layers(files, JSONC))):
        for keys in (_NESTED, _FLAT):
            if layer.get(*keys) is not None:
                return layer.file, keys
    file = next((it for it in files if it.exists()), files[-1])
    servers = next((it.get(*_NESTED[:2]) for it in layers if it.file == file), None)
    return file, _NESTED if isinstance(servers, dict) and not isinstance(at(servers, ["type"]), str) else _FLAT
