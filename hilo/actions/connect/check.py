"""Whether a connected host still has Hilo's entries, and nothing that hides them."""

import shlex
from collections.abc import Iterator

from hilo.capture import routes
from hilo.capture.routes import Connected
from hilo.errors import HiloError
from hilo.home import database
from hilo.hosts.connector import Connector, connector_for
from hilo.hosts.settings.host_files import SettingsFile
from hilo.hosts.settings.location import Location
from hilo.memory.agent import Agent


def check_hosts(agent: Agent) -> Iterator[tuple[str, str]]:
    with database.connect(agent.home) as db:
        ours = [it for it in routes.connected(db) if it.agent == agent.name]
    if not ours:
        yield "ok", f"None is connected. `hilo connect HOST -a {agent.name}` gives its sessions this memory."
    for connection in ours:
        try:
            yield from _check(agent, connection)
        except HiloError as error:
            yield "failed", str(error)


def location_of(connection: Connected) -> Location:
    return Location(connection.moved_to, connection.settings_file)


def _check(agent: Agent, connection: Connected) -> Iterator[tuple[str, str]]:
    host, place = (
        connector_for(connection.harness),
        ["--project", str(connection.project)] if connection.project else [],
    )
    location, in_use = location_of(connection), host.locate(None)
    command = shlex.join(["hilo", "connect", host.name, *place, "-a", agent.name])
    again = command if location == in_use else host.aimed(command, location)
    files, learn = host.files(agent.home, location), host.learn(location)
    if missing := [it.file for it in files if not it.is_connected()]:
        yield "failed", f"Hilo's entries are gone from {missing[0]}. Run `{again}`."
        return
    warnings = list(host.obstacles(agent.home, location, connection.project))
    if unhooked := [(it.file, name) for it in files if isinstance(it, SettingsFile) for name in it.lacking_hooks()]:
        file, event = unhooked[0]
        loss = ", so a failed command is not offered its earlier fix" if event.lower() == "posttoolusefailure" else ""
        warnings.insert(0, f"Hilo's entries in {file} are incomplete: there is no {event} hook{loss}. Run `{again}`.")
    elif stale := [it.file for it in files if not it.is_current()]:
        cause = f"Hilo's entries in {stale[0]} are incomplete, were edited or name another install"
        warnings.insert(0, f"{cause}. Run `{again}`.")
    elif learn and (edit := learn.connecting()).before != edit.after:
        warnings.append(f"{host.title}'s {learn.name} is missing or from another Hilo. Run `{again}`.")
    if _has_left(host, location, in_use):
        lacking = [it.file for it in host.files(agent.home, in_use) if not it.is_connected()]
        warnings += [f"{host.title} uses {it}, which lacks Hilo's entries. Run `{command}`." for it in lacking[-1:]]
    yield from (("warning", warning) for warning in warnings)
    if not warnings:
        hooks = f" and hooks, for {connection.project or 'every folder'}" if host.has_hooks else ""
        well = f"{host.title} has Hilo's tools{hooks}."
        # Missing approval is no warning, since a flag or a variable of the host's can stand in for the approval.
        approval = host.next_step if host.awaits_approval(host.folder(location)) else None
        yield "ok", " ".join(filter(None, (well, approval, learn.notice() if learn else None)))


def _has_left(host: Connector, connected: Location, in_use: Location) -> bool:
    """Whether the host now uses other files. A terminal that merely lacks the host's variable is no sign of that."""
    is_profile = host.folder(connected).parent == host.folder(in_use) / "profiles"
    return in_use != connected and (in_use != Location() or is_profile)
