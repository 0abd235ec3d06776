from contextlib import closing

import pytest

from hilo.index.indexer import refresh
from hilo.search.searcher import Searcher
from tests.index.conftest import embedder, server, settings  # noqa: F401
from tests.support.homes import write_notes


@pytest.fixture(params=["snapshot", "overlay"])
def keywords(request, tree):
    """Gives a keyword search of some notes, once from the index and once from the files."""
    with closing(Searcher(tree, None)) as searcher:

        def over(notes):
            write_notes(tree, notes)
            if request.param == "snapshot":
                refresh(tree, None)
            return lambda query, **options: searcher.search(query, **options).hits

        yield over
