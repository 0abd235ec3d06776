"""`hilo connect` and `hilo disconnect`: planning the edits, and making them."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from hilo import clock
from hilo.actions.connect import auto_memory
from hilo.actions.connect.check import location_of
from hilo.actions.conversations import sources
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import AddedSource
from hilo.actions.projects.exclude import Excluded, exclude_folder, folders_off_the_record
from hilo.capture import routes
from hilo.capture.routes import Connected
from hilo.capture.sources import Source
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.files import make_folder
from hilo.home.layout import Home
from hilo.hosts.connector import Connector, connector_for
from hilo.hosts.settings import host_files
from hilo.hosts.settings.host_files import Edit, HostFile, SettingsFile
from hilo.hosts.settings.learn import LearnCommand
from hilo.hosts.settings.location import Location
from hilo.memory.agent import Agent

_AT_ONCE = timedelta(seconds=10)


@dataclass(frozen=True)
class Plan:
    host: Connector
    location: Location
    project: Path | None
    edits: list[Edit]
    # The connection that this host and project have now.
    present: Connected | None
    warnings: list[str] = field(default_factory=list)
    auto_memory: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Made:
    backup: Path | None
    # None where the agent already had a source there.
    source: AddedSource | None = None
    # After a disconnection, the commands that would remove the owner's own sources for that place.
    still_captured: list[str] = field(default_factory=list)
    excluded: list[Excluded] = field(default_factory=list)


def plan_connect(
    agent: Agent, harness: str, project: Path | None, profile: str | None = None, exclude: Sequence[Path] = ()
) -> Plan:
    host, project = connector_for(harness), _project(project)
    if project and not host.has_projects:
        raise UsageError(f"{host.title} is connected as a whole.", "Leave out --project.")
    if project and not project.is_dir():
        raise HiloError(f"There is no folder at {project}.", "Give --project the folder where you start the host.")
    location = host.locate(profile)
    files, every = host.files(agent.home, location), _connections(agent.home, host)
    edits, present = _changes([*files, host.learn(location)], lambda it: it.connecting()), _at(every, project)
    adoptable = []
    if (
        host.name == "claude-code"
        and not agent.settings.on_main_node
        and isinstance(settings := files[0], SettingsFile)
    ):
        others = [it.project for it in every if it.project and it.agent != agent.name]
        not_in = [*others, *_exclusions(agent, host), *exclude, *folders_off_the_record(agent.home)]
        adoptable = auto_memory.adoptable(agent, settings.file.parent, settings.document(), project, not_in)
    warnings = [*host.obstacles(agent.home, location, project), *_doubts(agent, host, location, project, present)]
    return Plan(host, location, project, edits, present, warnings, adoptable)


def connect(
    agent: Agent,
    harness: str,
    project: Path | None,
    since: str = "14d",
    profile: str | None = None,
    exclude: Sequence[Path] = (),
) -> Made:
    began, start = clock.now(), sources.parse_since(since, agent.settings.zone)
    with locks.hold(agent.home.lock_file("connect"), "connecting a host"):
        # Planned again: a running host rewrites its files while the owner reads the diff.
        plan = plan_connect(agent, harness, project, profile)
        host, present, location = plan.host, plan.present, plan.location
        # The exclusions come first, so that no hook or capture ever sees those folders.
        excluded = [exclude_folder(agent.home, folder) for folder in exclude]
        backup = host_files.apply(agent.home, plan.edits)
        if present and present.agent != agent.name:
            _end(agent.home, present)
        kept = _kept_by_uninstall(agent, host, plan.project)
        with database.connect(agent.home) as db:
            there = Connected(agent.name, host.name, plan.project)
            routes.connect(db, replace(there, moved_to=location.moved_to, settings_file=location.settings_file))
            if kept:
                sources.resume_source(agent, kept.id, discard=bool(start and start >= began))
                routes.own_source(db, host.name, plan.project, kept.id)
        if not (transcripts := host.transcripts(location)):
            return Made(backup, excluded=excluded)
        if not transcripts.exists():
            make_folder(transcripts)
        if any(it.project == plan.project and transcripts.resolve().is_relative_to(it.path) for it in _of(agent, host)):
            return Made(backup, excluded=excluded)
        left_out = _exclusions(agent, host)
        added = sources.add_source(agent, host.name, transcripts, project=plan.project, exclude=left_out, since=since)
        with database.connect(agent.home) as db:
            routes.own_source(db, host.name, plan.project, added.source.id)
        return Made(backup, added, excluded=excluded)


def plan_disconnect(home: Home, harness: str, project: Path | None, profile: str | None = None) -> Plan:
    host, project = connector_for(harness), _project(project)
    every = _connections(home, host)
    present = _at(every, project)
    location = location_of(present) if present and profile is None else host.locate(profile)
    if others := [it for it in every if it is not present]:
        if not present:
            places = ", ".join(f"--project {it.project}" if it.project else "no --project" for it in others)
            raise HiloError(f"{host.title} is not connected there.", f"Run it with {places}.")
        if any(location_of(it) == location for it in others):
            return Plan(host, location, project, [], present)
    # A profile that was connected before the present one only loses its entries.
    present = present if present and location_of(present) == location else None
    files, learn = host.files(home, location), host.learn(location)
    notice = learn.notice() if learn else None
    edits = _changes([learn, *files[::-1]], lambda it: it.disconnecting(home))
    return Plan(host, location, project, edits, present, [notice] if present and notice else [])


def disconnect(home: Home, harness: str, project: Path | None, profile: str | None = None) -> Made:
    with locks.hold(home.lock_file("connect"), "connecting a host"):
        plan = plan_disconnect(home, harness, project, profile)
        backup = host_files.apply(home, plan.edits)
        if not plan.present:
            return Made(backup, still_captured=_sources_of_profile(home, plan))
        _end(home, plan.present)
        if (name := plan.present.agent) not in home.agent_names():
            return Made(backup)
        left = (it for it in _of(Agent.load(home, name), plan.host) if it.project == plan.project)
        return Made(backup, still_captured=[f"hilo source remove {it.id} -a {name}" for it in left])


def only_connection(home: Home, agent: str | None, project: Path | None) -> tuple[str, Path | None]:
    with database.connect(home) as db:
        every = routes.connected(db)
    fitting = [it for it in every if agent in (None, it.agent) and _project(project) in (None, it.project)]
    if len(fitting) == 1:
        return fitting[0].harness, fitting[0].project
    listed = "; ".join(f"{it.harness} --project {it.project}" if it.project else it.harness for it in every)
    raise UsageError("Name the host to disconnect.", f"Connected: {listed or 'none'}.")


def paused_by_uninstall(source: Source, ended_at: datetime | None) -> bool:
    """An uninstall pauses a source right after it has ended the connection. The owner's own pause comes earlier."""
    return bool(ended_at and source.paused_at and timedelta() <= source.paused_at - ended_at < _AT_ONCE)


def _kept_by_uninstall(agent: Agent, host: Connector, project: Path | None) -> Source | None:
    with database.connect(agent.home) as db:
        every = routes.connected(db, ended_too=True)
    endings = [it.ended_at for it in every if (it.agent, it.harness, it.project) == (agent.name, host.name, project)]
    its = (it for it in _of(agent, host) if it.project == project)
    return next((it for it in its if endings and paused_by_uninstall(it, endings[-1])), None)


def _sources_of_profile(home: Home, plan: Plan) -> list[str]:
    """The commands that would remove the sources of a profile other than the one that is connected now."""
    folder = plan.host.transcripts(plan.location)
    return [
        f"hilo source remove {source.id} -a {connection.agent}"
        for connection in _connections(home, plan.host)
        if connection.agent in home.agent_names()
        for source in _of(Agent.load(home, connection.agent), plan.host)
        if folder and source.path == folder.resolve() and source.id != connection.source
    ]


def _end(home: Home, connection: Connected) -> None:
    """End a connection after a last capture. A source that the owner added stays."""
    if connection.agent in home.agent_names():
        agent = Agent.load(home, connection.agent)
        if any(source.id == connection.source for source in sources.list_sources(agent)):
            capture(agent)
            sources.remove_source(agent, connection.source)
    with database.connect(home) as db:
        routes.disconnect(db, connection.harness, connection.project)


def _doubts(
    agent: Agent, host: Connector, location: Location, project: Path | None, present: Connected | None
) -> Iterator[str]:
    if not (folder := host.folder(location)).exists():
        elsewhere = f"If {host.title} keeps its files elsewhere, set {host.variable}."
        yield f"There is no {folder} yet. {elsewhere if host.variable else f'Is {host.title} installed?'}"
    if present and (earlier := location_of(present)) != location:
        yield (
            f"{host.title} was connected in {earlier.settings_file or host.folder(earlier)}. Hilo's entries stay"
            f" there, and its sessions get {agent.name}'s memory too. From now on `hilo doctor` and `hilo disconnect`"
            f" go by {location.settings_file or folder}."
        )
    if (learn := host.learn(location)) and (notice := learn.notice()):
        yield notice
    kept = _kept_by_uninstall(agent, host, project)
    if any(source.paused and source != kept for source in _of(agent, host)):
        yield f"A {host.name} source of {agent.name} is paused. `hilo source resume` goes on."


def _changes(
    files: list[HostFile | LearnCommand | None], edit_of: Callable[[HostFile | LearnCommand], Edit]
) -> list[Edit]:
    return [edit for edit in map(edit_of, filter(None, files)) if edit.before != edit.after]


def _connections(home: Home, host: Connector) -> list[Connected]:
    with database.connect(home) as db:
        return [it for it in routes.connected(db) if it.harness == host.name]


def _at(every: list[Connected], project: Path | None) -> Connected | None:
    return next((it for it in every if it.project == project), None)


def _of(agent: Agent, host: Connector) -> list[Source]:
    return [source for source in sources.list_sources(agent) if source.harness == host.name]


def _exclusions(agent: Agent, host: Connector) -> list[Path]:
    """The folders that the owner keeps out of this host's sources. A new source must leave them out too."""
    return [folder for source in _of(agent, host) for folder in source.exclude]


def _project(folder: Path | None) -> Path | None:
    return folder and Path(os.path.realpath(folder.expanduser()))
