"""Giving messages their project, and keeping out those of a project that is off the record."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from hilo.capture import places, projects
from hilo.capture.places import Place
from hilo.capture.reader import Utterance
from hilo.capture.steps.step import Step
from hilo.capture.storable import storable
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory.projects import exclusions, registry, remotes
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.sighting import Sighting


class Labeller:
    """Labels one capture's messages. It remembers the folders that it has looked up, so make one for each capture."""

    def __init__(self, db: Database, home: Home) -> None:
        self._db, self._home, self._exclusions = db, home, exclusions.every(db)
        self._located = cache(self._locate)
        self.recorded = cache(lambda sighting: projects.recorded(db, sighting))
        self._history = cache(self._history_of)
        self._present = cache(self._present_at)
        self._applying = cache(self._exclusions_at)

    def project(self, said: Utterance) -> int | None:
        """The id of the project where the message's session started."""
        for its_id, start, end in self._history(said.folder, said.remote):
            if start <= said.at < end:
                return its_id
        return self._present(said.folder, said.remote)

    def may_change(self, said: Utterance) -> bool:
        """Whether another message from the same folders could have another project, or be excluded or not."""
        return bool(self._exclusions or self._history(said.folder, said.remote))

    def is_excluded(self, said: Utterance) -> bool:
        """Whether the session started in an excluded place, was in one or acted on one. Nothing is recorded."""
        if not self._exclusions:
            return False
        visited = [(said.folder, said.remote), (said.current_folder, None)]
        if said.role == "tool" and (step := Step.parse(said.text)):
            visited += [(it, None) for it in step.folders(said.current_folder or said.folder or "")]
        return any(self.excludes(*self._located(*it), said.at) for it in visited)

    def excludes(self, place: Place, sighting: Sighting | None, at: datetime) -> bool:
        return bool(self._exclusions) and any(it.holds_at(at) for it in self._applying(place, sighting))

    def _locate(self, folder: str | None, url: str | None) -> tuple[Place, Sighting | None]:
        """`url` is the transcript's remote. It counts if the folder is gone or holds another repository."""
        place = places.locate(storable(folder or ""))
        sighting, remote = projects.sighting_of(self._home, place), remotes.normalised(storable(url or ""))
        if not (sighting and remote) or remotes.are_same(remote, sighting.remote):
            return place, sighting
        is_known = any(remotes.are_same(remote, it.sighting.remote) for it in registry.sightings(self._db))
        if is_known or not sighting.is_repository:
            return place, replace(sighting, mark="", remote=remote)
        return place, sighting

    def _present_at(self, folder: str | None, url: str | None) -> int | None:
        sighting = self._located(folder, url)[1]
        return self.recorded(sighting) if sighting else None

    def _history_of(self, folder: str | None, url: str | None) -> list[tuple[int, datetime, datetime]]:
        """The repositories that this folder held before the present one was made, newest first, each with its time."""
        sighting = self._located(folder, url)[1]
        if not (sighting and sighting.birth):
            return []
        made = datetime.fromtimestamp(int(sighting.birth) / 1e9, UTC)
        there = (it for it in reversed(registry.sightings(self._db)) if it.sighting.folder == sighting.folder)
        before = (it for it in there if it.sighting.birth not in ("", sighting.birth))
        return [(it.project, datetime.fromisoformat(it.seen_at), made) for it in before]

    def _exclusions_at(self, place: Place, sighting: Sighting | None) -> list[exclusions.Exclusion]:
        ids = Projects.load(self._db).ids_of(projects.recognised(self._db, sighting)) if sighting else []
        return [
            it
            for it in self._exclusions
            if it.project in ids or (it.folder and place.spellings and place.is_within(it.folder))
        ]
