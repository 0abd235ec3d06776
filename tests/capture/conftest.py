from contextlib import closing

import pytest

from hilo.actions.conversations.sources import add_source
from tests.capture.hosts import Hermes, OpenClaw


@pytest.fixture
def folder(tmp_path):
    made = tmp_path.resolve() / "transcripts"
    made.mkdir()
    return made


@pytest.fixture
def chat(agent, folder):
    """A file, not yet written, in a jsonl source."""
    add_source(agent, "jsonl", folder, since="all")
    return folder / "chat.jsonl"


@pytest.fixture
def session(agent, folder):
    """A file, not yet written, in a Claude Code source."""
    add_source(agent, "claude-code", folder, since="all")
    return folder / "session.jsonl"


@pytest.fixture
def hermes(agent, folder):
    add_source(agent, "hermes", folder, since="all")
    with closing(Hermes(folder)) as host:
        yield host


@pytest.fixture
def openclaw(agent, folder):
    add_source(agent, "openclaw", folder, since="all")
    with closing(OpenClaw(folder)) as host:
        yield host
