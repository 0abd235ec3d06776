"""Hilo's entries in Cursor's settings, and what would hide them."""

import re
from collections.abc import Iterator
from pathlib import Path

from hilo.home.layout import Home
from hilo.hosts.commands import HOOK_TIMEOUT_SECONDS, MCP_SERVER
from hilo.hosts.connector import Connector
from hilo.hosts.cursor.dialect import FOLDER_VARIABLE, SHELL
from hilo.hosts.settings.entries import Default, Entry, Items, Key
from hilo.hosts.settings.formats import JSON, JSONC
from hilo.hosts.settings.host_files import HostFile, SettingsFile, text_of
from hilo.hosts.settings.layers import NO_HOOKS, Layer
from hilo.hosts.settings.learn import LearnCommand, skill
from hilo.hosts.settings.location import Location, path_in
from hilo.text.lines import plain

_EVENTS = {
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "prompt",
    "postToolUseFailure": "tool-failure",
    "preCompact": "pre-compact",
    # The end of each turn, since a chat in the editor hardly ever ends.
    "stop": "session-end",
}
_TAKEN_FOR_A_COMMENT = (re.compile(r"//.*"), re.compile(r"/\*.*?\*/", re.DOTALL))


class CursorConnector(Connector):
    usual_folder = ".cursor"
    transcript_folder = "projects"
    next_step = "Restart Cursor. Chats that start after that have the memory."

    def location(self) -> Location:
        return Location(state=path_in("CURSOR_DATA_DIR", Path.home()))

    def files(self, home: Home, location: Location) -> list[HostFile]:
        def hook(name: str, event: str) -> Items:
            only = {"matcher": SHELL} if event == "tool-failure" else {}
            return Items(
                ("hooks", name), [{"command": self.hook(home, event), "timeout": HOOK_TIMEOUT_SECONDS, **only}]
            )

        hooks: list[Entry] = [hook(name, event) for name, event in _EVENTS.items()]
        # Cursor starts the servers of this file in the home folder, and fills this variable in.
        server = self.server(home, env={FOLDER_VARIABLE: "${workspaceFolder}"})
        return [
            SettingsFile(self.folder(location) / "hooks.json", JSONC, [*hooks, Default(("version",), 1)]),
            SettingsFile(self.folder(location) / "mcp.json", JSONC, [Key(("mcpServers", MCP_SERVER), server)]),
        ]

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        """Cursor cuts comments out of hooks.json without regard to strings, and ignores it if no JSON is left."""
        text = plain(text_of(file := self.folder(location) / "hooks.json") or "")
        for comment in _TAKEN_FOR_A_COMMENT:
            text = comment.sub("", text)
        try:
            JSON.load(text)
        except ValueError as error:
            cause = f"Cursor stumbles over a comma after the last item, or over // inside a string ({error})"
            yield Layer(file, {}).obstacle(cause, NO_HOOKS, r"Remove the comma, or write // as \/\/")

    def learn(self, location: Location) -> LearnCommand:
        return skill("/learn", self.folder(location), Path.home() / ".agents")
