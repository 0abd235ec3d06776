"""The daemon's HTTP server, in a process of its own: `python -m hilo.web.job HOME`."""

import sys

from hilo.home import database, failures
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.node.job import run_job
from hilo.web.server import serve_fleet


def _serve(home: Home) -> str:
    def listening(_: str) -> None:
        with database.connect(home) as db:
            failures.clear(db, failures.LISTENING)

    with failures.kept(home, failures.LISTENING):
        serve_fleet(home, node_settings(home), listening)
    return "stopped"


if __name__ == "__main__":
    run_job(sys.argv[1], _serve)
