"""Taking Hilo out of every host. The home stays, and with it what a later set-up needs to put things back."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hilo.actions.connect import steps
from hilo.capture import routes, sources
from hilo.capture.sources import Source
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.hosts.connector import Connector, connector_for, installed
from hilo.hosts.settings import host_files


@dataclass(frozen=True)
class Place:
    """Where a host has Hilo's entries."""

    host: Connector
    project: Path | None
    # The source that came with the connection.
    source: int | None = None
    # False for entries that the home has no record of.
    is_recorded: bool = True

    @property
    def title(self) -> str:
        return f"{self.host.title} in {self.project}" if self.project else self.host.title


def places(home: Home) -> list[Place]:
    """Every connection, and any other host that has this home's entries, as after an interrupted set-up."""
    found = []
    # A home that is deleted or damaged must not keep its owner from getting rid of the hooks.
    if home.config_file.is_file():
        with suppress(HiloError), database.connect(home) as db:
            found = [Place(connector_for(it.harness), it.project, it.source) for it in routes.connected(db)]
    others = (it for it in installed() if all(it.name != place.host.name for place in found))
    return found + [Place(it, None, is_recorded=False) for it in others if _has_entries(home, it)]


def take_out(home: Home, place: Place) -> None:
    """Disconnect. A source that holds choices of the owner's is paused instead of removed, so that they last."""
    if not place.is_recorded:
        location = place.host.locate(None)
        files = filter(None, [place.host.learn(location), *place.host.files(home, location)[::-1]])
        host_files.apply(home, [edit for it in files if (edit := it.disconnecting(home)).before != edit.after])
        return
    steps.plan_disconnect(home, place.host.name, place.project)  # refuses a broken file before anything changes
    with database.connect(home) as db:
        every = (it for name in home.agent_names() for it in sources.of_agent(db, name))
        if kept := next((it for it in every if it.id == place.source and _holds_choices(it)), None):
            routes.own_source(db, place.host.name, place.project, None)
        steps.disconnect(home, place.host.name, place.project)
        if kept:
            sources.pause(db, kept)


def _holds_choices(source: Source) -> bool:
    return bool(source.since or source.exclude or source.gaps or source.paused)


def _has_entries(home: Home, host: Connector) -> bool:
    """Entries that name another home are that home's to take out."""
    with suppress(HiloError, OSError):
        return host.files(home, host.locate(None))[0].is_current()
    return False
