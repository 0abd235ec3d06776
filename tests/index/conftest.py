import pytest

from hilo.index.embedders import embedder_for
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent


@pytest.fixture
def server():
    with EmbeddingServer() as running:
        yield running


@pytest.fixture
def settings(home, server):
    return make_agent(home, **server.settings).settings


@pytest.fixture
def embedder(home, settings):
    return embedder_for(home, settings)
