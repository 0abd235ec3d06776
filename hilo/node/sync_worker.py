"""A joined computer's exchange with the main node, once a minute and after each job."""

import logging
import threading
from collections.abc import Callable

from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.home.settings import node_settings

log = logging.getLogger(__name__)

SYNC_SECONDS = 60


class SyncWorker(threading.Thread):
    def __init__(self, home: Home, after_sync: Callable[[], None]) -> None:
        super().__init__(name="syncing", daemon=True)
        self._home, self._after_sync = home, after_sync
        self._wanted, self._closed = threading.Event(), False

    def request(self) -> None:
        self._wanted.set()

    def run(self) -> None:
        logged = ""
        while True:
            self._wanted.wait(SYNC_SECONDS)
            if self._closed:
                return
            self._wanted.clear()
            try:
                self._sync()
                logged = ""
            except Exception as error:
                if str(error) != logged:
                    log.warning("sync: %s", logged := str(error), exc_info=not isinstance(error, HiloError))

    def close(self) -> None:
        self._closed = True
        self._wanted.set()

    def _sync(self) -> None:
        if node_settings(self._home).main_node:
            from hilo.actions.fleet.membership import sync

            sync(self._home)
            self._after_sync()
