"""Whether a connected host still has Hilo's entries."""

import shlex
from collections.abc import Iterator

from hilo.actions.connect.hosts import HOSTS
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
        files = host.files_at(agent.home, connection.moved_to)
        if missing := [it.file for it in files if not it.is_connected()]:
            yield "failed", f"Hilo's entries are gone from {missing[0]}. Run `{again}`."
        elif stale := [edit.file for it in files if (edit := it.connecting()).before != edit.after]:
            yield "warning", f"Hilo's entries in {stale[0]} were edited or name another install. Run `{again}`."
        else:
            yield "ok", f"{host.title} has Hilo's tools and hooks, for {connection.project or 'every folder'}."
