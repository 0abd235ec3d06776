"""Capturing in the background, after file events and rescans."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from hilo.actions.conversations.capture import capture
from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.node.agenda import Agenda

log = logging.getLogger(__name__)

# A host writes a reply as many records; this lets them gather.
_SETTLE_SECONDS = 1
_MOST_NAMED_FILES = 200


class CaptureWorker(threading.Thread):
    def __init__(self, home: Home, on_new: Callable[[str], None]) -> None:
        super().__init__(name="capturing", daemon=True)
        self._home, self._on_new = home, on_new
        self._agenda = Agenda()
        # None stands for every file.
        self._changed: dict[str, set[Path | None]] = {}
        self._lock = threading.Lock()
        self._logged: dict[str, list[str]] = {}

    def request(self, name: str, file: Path | None = None) -> None:
        with self._lock:
            changed = self._changed.setdefault(name, set())
            changed.add(file if len(changed) < _MOST_NAMED_FILES else None)
        self._agenda.add(name, _SETTLE_SECONDS if file else 0)

    def run(self) -> None:
        while not self._agenda.closed:
            if name := self._agenda.take(wait=3_600):
                with self._lock:
                    changed = self._changed.pop(name, set())
                try:
                    self._capture(name, None if None in changed else list(filter(None, changed)))
                except Exception:
                    log.exception("capture %s: failed", name)

    def close(self) -> None:
        """Wait only briefly for a capture under way.

        Cutting one off is safe: its cursor moves only with its messages.
        """
        self._agenda.close()
        self.join(2)

    def _capture(self, name: str, only: list[Path] | None) -> None:
        try:
            result = capture(Agent.load(self._home, name), only=only)
            warnings = result.warnings
            if result.messages:
                log.info("capture %s: %d new", name, result.messages)
                self._on_new(name)
        except HiloError as error:
            warnings = [str(error)]
        if warnings and warnings != self._logged.get(name):
            log.warning("capture %s: %s", name, " ".join(warnings[:5]))
            self._logged[name] = warnings
