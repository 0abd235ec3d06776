import pytest

from tests.support.homes import make_agent


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False)
