"""Hilo's entries in Copilot CLI's settings, and what would hide them."""

import json
from collections.abc import Iterator
from pathlib import Path

from hilo.home.layout import Home
from hilo.hosts.commands import HOOK_TIMEOUT_SECONDS, MCP_SERVER
from hilo.hosts.connector import Connector
from hilo.hosts.copilot.shell import SHELLS
from hilo.hosts.settings.entries import Key
from hilo.hosts.settings.formats import JSONC
from hilo.hosts.settings.host_files import HostFile, OwnFile, SettingsFile
from hilo.hosts.settings.layers import NO_HOOKS, NO_TOOLS, in_force, project_files, read_layers
from hilo.hosts.settings.learn import LearnCommand, skill
from hilo.hosts.settings.location import Location

_EVENTS = {
    "sessionStart": "session-start",
    # Of several hooks on userPromptSubmitted only the last is heard, and that event also fires for notifications.
    "userPromptTransformed": "prompt",
    "postToolUse": "tool-failure",
    "preCompact": "pre-compact",
    "sessionEnd": "session-end",
}


class CopilotConnector(Connector):
    variable, usual_folder = "COPILOT_HOME", ".copilot"
    transcript_folder = "session-state"

    def files(self, home: Home, location: Location) -> list[HostFile]:
        hooks = {
            name: [{"type": "command", "bash": self.hook(home, event), "timeoutSec": HOOK_TIMEOUT_SECONDS}]
            for name, event in _EVENTS.items()
        }
        hooks["postToolUse"][0]["matcher"] = "|".join(SHELLS)
        folder, server = self.folder(location), {"type": "local", **self.server(home, tools=["*"])}
        return [
            OwnFile(
                folder / "hooks/hilo.json", json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n", "--connected"
            ),
            SettingsFile(folder / "mcp-config.json", JSONC, [Key(("mcpServers", MCP_SERVER), server)]),
        ]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        own = [self.folder(location) / name for name in ("config.json", "settings.json")]
        of_project = project_files(project, ".github/copilot/settings.json", ".github/copilot/settings.local.json")
        layers = list(read_layers([*own, *of_project], JSONC))
        if (switch := in_force(layers, "disableAllHooks")) and switch.get("disableAllHooks") is True:
            yield switch.obstacle("disableAllHooks is on", NO_HOOKS, "Remove it")
        for layer in layers:
            if MCP_SERVER in layer.listed("disabledMcpServers"):
                yield layer.obstacle(f"disabledMcpServers names {MCP_SERVER}", NO_TOOLS, "Take it off that list")
            if "learn" in layer.listed("disabledSkills"):
                yield layer.obstacle("disabledSkills names learn", "there is no /learn", "Take it off that list")

    def learn(self, location: Location) -> LearnCommand:
        return skill("/learn", self.folder(location), Path.home() / ".agents")
