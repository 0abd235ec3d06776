"""Which of a transcript's messages a source takes."""

from functools import cache

from hilo.capture import workspaces
from hilo.capture.cleaning import storable
from hilo.capture.reader import Utterance
from hilo.capture.sources import Source


class Selection:
    """One source's rules. It remembers the folders it has looked up, so make one for each capture."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._place = cache(lambda folder: workspaces.locate(storable(folder)))
        self._allows = cache(self._allows_folders)

    def concerns(self, said: Utterance) -> bool:
        """Whether the source would take it if it reached back far enough."""
        discarded = any(start <= said.at <= end for start, end in self._source.gaps)
        return not discarded and self._allows(said.folder, said.current_folder)

    def is_recent(self, said: Utterance) -> bool:
        return self._source.since is None or said.at >= self._source.since

    def workspace(self, said: Utterance) -> str | None:
        return self._place(said.folder).workspace if said.folder else None

    def _allows_folders(self, folder: str | None, current_folder: str | None) -> bool:
        project = self._source.project
        if project and not (folder and self._place(folder).is_within(project)):
            return False
        places = [self._place(visited) for visited in (folder, current_folder) if visited]
        return not any(place.is_within(excluded) for place in places for excluded in self._source.exclude)
