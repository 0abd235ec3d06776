"""Which hosts a set-up connects, where, and to which agent. What the owner has chosen before is never widened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from hilo.actions.connect.check import location_of
from hilo.actions.connect.steps import paused_by_uninstall
from hilo.capture import routes, sources
from hilo.capture.routes import Connected
from hilo.capture.sources import Source
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.host_registry import CONNECTABLE
from hilo.hosts.connector import Connector, connector_for
from hilo.hosts.settings.location import Location

# Connections that ended this close to the last one went with it, as in an uninstall.
_ONE_GO = timedelta(minutes=30)


@dataclass(frozen=True)
class Link:
    """A host's connection to an agent, as it is or as it will be."""

    host: Connector
    location: Location
    agent: str
    project: Path | None = None
    is_live: bool = False
    ended_at: datetime | None = None

    @property
    def transcripts(self) -> Path | None:
        folder = self.host.transcripts(self.location)
        return folder.resolve() if folder else None

    @property
    def title(self) -> str:
        return f"{self.host.title} in {self.project}" if self.project else self.host.title

    def ended_with(self, source: Source) -> bool:
        return paused_by_uninstall(source, self.ended_at)

    def its_among(self, of_agent: Sequence[Source]) -> list[Source]:
        return [it for it in of_agent if it.project == self.project and _reads(it, self)]


@dataclass(frozen=True)
class Earlier:
    """The connections, ended ones too, and each agent's sources."""

    connections: Sequence[Connected] = ()
    sources: Mapping[str, list[Source]] = field(default_factory=dict)

    @classmethod
    def of(cls, home: Home) -> "Earlier":
        if not (home.config_file.exists() or home.database_file.exists()):
            return cls()
        with database.connect(home) as db:
            of_agents = {name: sources.of_agent(db, name) for name in home.agent_names()}
            return cls([it for it in routes.connected(db, ended_too=True) if it.agent in of_agents], of_agents)

    def sources_for(self, link: Link) -> list[Source]:
        return link.its_among(self.sources.get(link.agent, ()))

    def uninstalled(self) -> list[Connected]:
        """The connections that ended last, if none is left."""
        endings = [it.ended_at for it in self.connections if it.ended_at]
        if len(endings) < len(self.connections):
            return []
        return [it for it in self.connections if it.ended_at and max(endings) - it.ended_at <= _ONE_GO]


@dataclass(frozen=True)
class Links:
    wanted: list[Link]
    # Why a host that is here is left as it is, and the command that would connect it.
    left: list[str]
    problems: list[str]


def links_for(earlier: Earlier, agent: str | None, is_named: bool) -> Links:
    """`agent` gets the hosts that are new. If the owner named it, the other agents' hosts are not touched."""
    wanted, new, left, problems = list[Link](), list[Link](), list[str](), list[str]()
    for host in map(connector_for, CONNECTABLE):
        try:
            known = _known(earlier, host)
            if len({it.project for it in known}) < len(known):
                known = [it for it in known if is_named and it.agent == agent]
                left += [] if known else [_left(host, "several agents read it", "-a NAME")]
            elif not host.has_projects and any(it.project for it in known):
                known = []
                left.append(_left(host, "you read only a part of it"))
            elif not known and host.is_installed():
                if any(it.harness == host.name for it in earlier.connections):
                    left.append(_left(host, "you disconnected it"))
                else:
                    new.append(Link(host, host.locate(None), agent or ""))
            # A host that has been removed does not get its folder back.
            wanted += [it for it in known if host.is_installed() or host.folder(it.location).is_dir()]
        except HiloError as error:
            problems.append(f"{host.title} cannot be connected. {error}")
    if not agent:
        left += [_left(it.host, "there are several agents", "-a NAME") for it in new]
    elif wanted and all(it.project for it in wanted) and not is_named:
        left += [_left(it.host, "you connect hosts by project", "--project DIR" * it.host.has_projects) for it in new]
    else:
        wanted += new
    others = [it for it in wanted if is_named and it.agent != agent]
    left += [f"{it.title} stays with {it.agent}." for it in others]
    return Links([it for it in wanted if it not in others], left, problems)


def _known(earlier: Earlier, host: Connector) -> list[Link]:
    """The host's connections. Without any, those that an uninstall ended, and those that its sources imply."""
    its = [it for it in earlier.connections if it.harness == host.name]
    if live := [it for it in its if not it.ended_at]:
        return [_link(host, it) for it in live]
    last = {it.project: _link(host, it) for it in earlier.uninstalled() if it.harness == host.name}
    if (its and not last) or not host.is_installed():
        return []
    whole = Link(host, host.locate(None), "")
    implied = {
        (name, it.project): replace(whole, agent=name, project=it.project)
        for name, of_agent in earlier.sources.items()
        for it in of_agent
        if it.project not in last and _reads(it, whole)
    }
    return [*last.values(), *implied.values()]


def _link(host: Connector, connection: Connected) -> Link:
    location = location_of(connection)
    # The stored location does not say where the transcripts are, if the host keeps them apart.
    if host.is_installed() and (in_use := host.locate(None)) == location:
        location = in_use
    return Link(host, location, connection.agent, connection.project, not connection.ended_at, connection.ended_at)


def _reads(source: Source, link: Link) -> bool:
    """Whether the source reads the host's own transcripts, or a part of them."""
    if source.harness != link.host.name or not (folder := link.transcripts):
        return False
    return folder.is_relative_to(source.path) or source.path.is_relative_to(folder)


def _left(host: Connector, reason: str, option: str = "") -> str:
    return f"{host.title} is left out, since {reason}. To connect it: hilo connect {host.name} {option}".strip()
