"""Every test gets a temporary HOME and HILO_HOME, and no way to a live model or to a real host's settings."""

import itertools
import os
import shutil
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import settings

from hilo import clock
from hilo.actions.agents.home_setup import init_home
from hilo.home import database
from hilo.home.layout import Home
from hilo.hosts.settings import layers
from tests.support.anthropic_server import AnthropicServer
from tests.support.daemons import Node
from tests.support.homes import MODEL_CACHE, MODEL_VARIABLES, make_agent

pytest_plugins = ["tests.support.economy", "tests.support.fleet", "tests.support.releases", "tests.support.shares"]

CLOSED_PORT = "http://127.0.0.1:9"
MODEL_CLIENTS = ("claude", "codex")
_users = itertools.count()

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def path_without_clients(tmp_path_factory):
    """PATH with every program but the machine's own model clients, which are logged in to someone's account."""
    folders = []
    for folder in (Path(name).absolute() for name in os.get_exec_path()):
        if any(os.path.lexists(folder / name) for name in MODEL_CLIENTS):
            others = [program for program in folder.iterdir() if program.name not in MODEL_CLIENTS]
            folder = tmp_path_factory.mktemp("bin")
            for program in others:
                (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    return os.pathsep.join(folders)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch, path_without_clients):
    # pytest's own numbering lists every earlier test's folder.
    user = tmp_path_factory.mktemp(f"user{next(_users)}", numbered=False)
    for name in list(os.environ):
        if name.startswith(
            (*MODEL_VARIABLES, "HERMES_", "OPENCLAW_", "COPILOT_", "OPENCODE_", "CURSOR_", "HILO_", "XDG_")
        ):
            monkeypatch.delenv(name)
    # Where the settings of hosts' administrators are looked for.
    monkeypatch.setattr(layers, "SYSTEM_ROOT", user)
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.chdir(user)  # in the checkout, every command would be working in a project
    monkeypatch.setenv("HILO_HOME", str(user / ".hilo"))
    monkeypatch.setenv("HILO_MODEL_CACHE", str(MODEL_CACHE))
    monkeypatch.setenv("PATH", path_without_clients)
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("COLUMNS", "200")
    # A test that forgets its loopback server fails here instead of reaching a provider.
    monkeypatch.setenv("ANTHROPIC_BASE_URL", CLOSED_PORT)
    monkeypatch.setenv("OPENAI_BASE_URL", CLOSED_PORT)


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    """Copying it costs a fraction of running the migrations for each test."""
    home = Home(tmp_path_factory.mktemp("new-home"))
    init_home(home)
    return home.database_file


@pytest.fixture
def home(isolated, new_database):
    home = Home.locate(Path(os.environ["HILO_HOME"]))
    home.root.mkdir(mode=0o700, exist_ok=True)
    shutil.copy(new_database, home.database_file)
    init_home(home)
    return home


@pytest.fixture
def db(home):
    with database.connect(home) as connection:
        yield connection


@pytest.fixture
def agent(home, request):
    marker = request.node.get_closest_marker("agent")
    return make_agent(home, **(marker.kwargs if marker else {}))


@pytest.fixture
def tree(agent):
    return agent.tree


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(moment):
        fixed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        monkeypatch.setattr(clock, "now", lambda: fixed)

    return set_to


@pytest.fixture
def claude(isolated, monkeypatch):
    """A scripted Claude at the SDK's default address, with a dummy key in the environment."""
    with AnthropicServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
        yield server


@pytest.fixture
def node(home, monkeypatch):
    with closing(Node(home, monkeypatch)) as node:
        yield node
