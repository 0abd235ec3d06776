"""What `connect`, `disconnect` and `doctor` ask about a host: where its files are, and what Hilo puts into them.

The entries name no agent. They go once into the user's own settings, and each session's folder picks the agent. A
host does not read a project's settings from all of its subfolders, so entries kept there would miss sessions.
"""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hilo import host_registry
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.host_registry import Host
from hilo.hosts.commands import hook_command, mcp_command
from hilo.hosts.settings.host_files import HostFile
from hilo.hosts.settings.learn import LearnCommand
from hilo.hosts.settings.location import Location, path_in


class Connector(ABC):
    # The variable that moves the host's folder, and where in the home folder that is without it.
    variable: str | None = None
    usual_folder: str
    # Where the transcripts lie in that folder.
    transcript_folder = ""
    has_projects = has_hooks = True
    next_step = "Sessions that start from now on have the memory."

    def __init__(self, host: Host) -> None:
        self.name, self.title = host.name, host.title

    @abstractmethod
    def files(self, home: Home, location: Location) -> list[HostFile]:
        """The files that get Hilo's entries."""

    def obstacles(self, home: Home, location: Location, project: Path | None) -> Iterator[str]:
        """A warning for each setting that would hide Hilo."""
        return iter(())

    def learn(self, location: Location) -> LearnCommand | None:
        """The command that has the agent save memories, if the host has commands."""
        return None

    def locate(self, profile: str | None) -> Location:
        """Where the host would look if it were started from this terminal. No profile means the one in use."""
        if profile is not None:
            raise UsageError("Only Hermes and OpenClaw have profiles with their own settings.", "Leave out --profile.")
        return self.location()

    def location(self) -> Location:
        """Like `locate`, for a host that has no profiles."""
        return Location(path_in(self.variable, Path.home()) if self.variable else None)

    def folder(self, location: Location) -> Path:
        return location.moved_to or Path.home() / self.usual_folder

    def transcripts(self, location: Location) -> Path | None:
        return (location.state or self.folder(location)) / self.transcript_folder

    def is_installed(self) -> bool:
        """Whether the host has made its folder. One whose files cannot be located counts, so that the cause is seen."""
        try:
            return self.folder(self.locate(None)).is_dir()
        except HiloError:
            return True

    def awaits_approval(self, folder: Path) -> bool:
        """Whether the host in that folder skips Hilo's hooks until the owner takes the next step."""
        return False

    def aimed(self, command: str, location: Location) -> str:
        """The command, made to reach that location from a terminal where the host would use another."""
        return f"{self.variable}={shlex.quote(str(location.moved_to or ''))} {command}"

    def hook(self, home: Home, event: str) -> str:
        return shlex.join(hook_command(home, event, "--connected", self.name))

    def server(self, home: Home, **more: Any) -> dict[str, Any]:
        """The entry for Hilo's MCP server, in the shape that most hosts take."""
        command, *arguments = mcp_command(home, "--connected", self.name)
        return {"command": command, "args": arguments, **more}


def connector_for(name: str) -> Connector:
    host = host_registry.connectable(name)
    connector: Connector = resolve_name(f"hilo.hosts.{host.connector}")(host)
    return connector


def installed() -> list[Connector]:
    """The hosts that this user has, going by their folders."""
    return [it for it in map(connector_for, host_registry.CONNECTABLE) if it.is_installed()]
