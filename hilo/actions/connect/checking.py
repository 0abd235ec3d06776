"""Whether a connected host still has Hilo's entries."""

import re
import shlex
from collections.abc import Iterator

from hilo.actions.connect.host_files import HostFile, SettingsFile
from hilo.actions.connect.hosts import HOSTS
from hilo.actions.host_commands import MCP_SERVER
from hilo.capture import routing
from hilo.home import database
from hilo.memory.agent import Agent


def check_hosts(agent: Agent) -> Iterator[tuple[str, str]]:
    with database.connect(agent.home) as db:
        ours = [it for it in routing.connected(db) if it.agent == agent.name]
    if not ours:
        yield "ok", f"None is connected. `hilo connect HARNESS -a {agent.name}` gives its sessions this memory."
    for connection in ours:
        host, place = HOSTS[connection.harness], ["--project", str(connection.project)] if connection.project else []
        again = shlex.join(["hilo", "connect", host.name, *place, "-a", agent.name])
        files, learn = host.files_at(agent.home, connection.moved_to), host.learn_at(connection.moved_to)
        if missing := [it.file for it in files if not it.is_connected()]:
            yield "failed", f"Hilo's entries are gone from {missing[0]}. Run `{again}`."
        elif stale := [edit.file for it in files if (edit := it.connecting()).before != edit.after]:
            yield "warning", f"Hilo's entries in {stale[0]} were edited or name another install. Run `{again}`."
        elif obstacle := next(obstacles(files), None):
            yield "warning", obstacle
        elif (edit := learn.connecting()).before != edit.after:
            yield "warning", f"{host.title}'s {learn.name} is missing or from another Hilo. Run `{again}`."
        else:
            well = f"{host.title} has Hilo's tools and hooks, for {connection.project or 'every folder'}."
            yield "ok", f"{well} {learn.notice() or ''}".rstrip()


def obstacles(files: list[HostFile]) -> Iterator[str]:
    """The owner's own settings that override ours."""
    for file, settings in ((it.file, it.document()) for it in files if isinstance(it, SettingsFile)):
        if settings.get("disableAllHooks") is True:
            yield f"{file} has disableAllHooks, so sessions get Hilo's tools but no context or recall."
        permissions = settings.get("permissions")
        if isinstance(permissions, dict) and re.search(rf"'mcp__{MCP_SERVER}('|__)", str(permissions.get("deny"))):
            yield f"{file} names Hilo's tools under permissions.deny, so sessions cannot call them."
