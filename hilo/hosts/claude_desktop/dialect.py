"""How Claude Desktop starts a server."""

from collections.abc import Mapping
from pathlib import Path

from hilo.hosts.dialect import Dialect


class ClaudeDesktopDialect(Dialect):
    def place_of_server(self, variables: Mapping[str, str]) -> tuple[str, str]:
        """The app's working folder says nothing about a chat, and the home folder is in no project."""
        return str(Path.home()), ""
