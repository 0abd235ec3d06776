import pytest

from tests.support.homes import make_agent
from tests.support.web import console_of


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False, connection="extractive")


@pytest.fixture
def console(home):
    with console_of(home) as visitor:
        yield visitor
