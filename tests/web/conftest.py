import pytest

from tests.support.web import console_of


@pytest.fixture
def console(home):
    with console_of(home) as visitor:
        yield visitor
