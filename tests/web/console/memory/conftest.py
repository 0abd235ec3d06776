import pytest

from hilo.capture.projects import of_folder
from tests.support.homes import make_agent
from tests.support.pages import Page


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False, connection="extractive")


@pytest.fixture
def visit(agent, console):
    """Open one of the agent's pages."""
    return lambda page, /, **query: Page.open(console, f"/agents/scout/{page}", **query)


@pytest.fixture
def note(visit):
    return lambda path, **query: visit("memory/note", path=path, **query)


@pytest.fixture
def project(db, tmp_path):
    """Make a project, and give its folder."""

    def make(name):
        (folder := tmp_path / name / ".git").mkdir(parents=True, exist_ok=True)
        of_folder(db, str(folder.parent))
        return folder.parent

    return make
