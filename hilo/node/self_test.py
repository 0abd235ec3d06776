"""Whether this version of Hilo works with a home. It contacts nothing and spends nothing."""

import pkgutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import import_module, metadata

from hilo.actions.agents.home_setup import init_home
from hilo.actions.agents.roster import add_agent
from hilo.actions.backup.snapshot import damage_of
from hilo.actions.health.status import status
from hilo.actions.update.health_check import SelfTest
from hilo.errors import HiloError
from hilo.home import database, sdks
from hilo.home.layout import Home
from hilo.home.processes import scratch_folder
from hilo.memory.agent import Agent
from hilo.node import control
from hilo.search.searcher import Searcher

# A copy has no index, so each search reads all of an agent's notes.
_AGENTS_SEARCHED = 3


def self_test(home: Home) -> SelfTest:
    names = home.agent_names()
    checks: dict[str, Callable[[], object]] = {
        "imports": _import_everything,
        "database": partial(_check_database, home),
        "status": partial(status, home),
        **{f"settings of {name}": partial(Agent.load, home, name) for name in names},
        **{f"search of {name}": partial(_search, home, name) for name in names[:_AGENTS_SEARCHED]},
        "daemon": _start_daemon,
    }
    faults = {}
    for name, check in checks.items():
        try:
            check()
        except Exception as error:
            faults[name] = error.cause if isinstance(error, HiloError) else f"{type(error).__name__}: {error}"
    return SelfTest(version=metadata.version("hilo"), faults=faults)


def _import_everything() -> None:
    """Commands import their libraries lazily, so a missing one would otherwise show only in a night's run."""
    for module in pkgutil.walk_packages(import_module("hilo").__path__, "hilo."):
        if not module.name.endswith(".__main__"):
            sdks.load(module.name)


def _check_database(home: Home) -> None:
    with database.connect(home) as db:
        if damage := damage_of(db):
            raise HiloError(f"The database is damaged: {damage}.", "Restore a backup.")


def _search(home: Home, name: str) -> None:
    with closing(Searcher(Agent.load(home, name).tree, embedder=None)) as searcher:
        searcher.search("memory", "all", 1)


def _start_daemon() -> None:
    """Start a daemon in a new home. In the owner's home it would start runs and send alerts."""
    with scratch_folder() as scratch:
        init_home(empty := Home(scratch))
        add_agent(empty, "trial", settings={"paused": True, "semantic": False, "connection": "extractive"})
        try:
            control.start_detached(empty)
            control.await_tick(empty)
        finally:
            control.stop(empty)
