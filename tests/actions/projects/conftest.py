import pytest

from hilo.capture.projects import of_folder
from tests.support.homes import make_agent
from tests.support.repositories import repository


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False, connection="extractive")


@pytest.fixture
def web(agent, db):
    of_folder(db, str(folder := repository("work/web", "git@github.com:acme/web.git")))
    return folder


@pytest.fixture
def api(agent, db):
    of_folder(db, str(folder := repository("work/api")))
    return folder
