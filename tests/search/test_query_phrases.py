import pytest

from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.index.indexer import refresh
from hilo.index.local_embedder import LocalEmbedder
from hilo.search.searcher import Searcher
from tests.support.homes import write_notes

PHRASE = "Host key verification failed"
ABSENT = f'No note has the phrase "{PHRASE}".'


@pytest.fixture
def search(tree):
    notes = "- The SSH key of the build host failed its check.\n- Staging runs PostgreSQL behind a jump host.\n"
    write_notes(tree, {"servers.md": notes, "daily/2026-01-05.md": "- The deploy said connection reset by peer.\n"})
    refresh(tree, embedder := LocalEmbedder(LOCAL_EMBEDDER_MODEL))
    return Searcher(tree, embedder).search


def test_an_absent_phrase_alone_finds_nothing_in_any_quotes(search):
    assert search(PHRASE).hits
    for opening, closing in ('""', "“”", "„“", "«»", "``", "''", "‘’", "「」"):
        result = search(f" {opening}{PHRASE}{closing}? ")
        assert (result.mode, result.hits) == ("hybrid", [])
        assert result.notice.startswith(ABSENT)


def test_a_mixed_query_keeps_its_hits_and_names_only_what_is_absent(search):
    for query, path in (
        (f'staging "{PHRASE}"', "servers.md"),
        (f'"connection reset" "{PHRASE}"', "daily/2026-01-05.md"),
    ):
        result = search(query)
        assert path in [hit.path for hit in result.hits]
        assert result.notice == f"{ABSENT} The hits match other words or the meaning."


def test_what_is_there_gets_no_notice(search):
    for query in ('"Connection Reset"', '"postgres"', "Mara's host and the dogs' keys", 'host "->"'):
        result = search(query)
        assert (bool(result.hits), result.notice) == (True, None)


def test_the_scope_and_fresh_edits_count(search, tree):
    assert search('"connection reset"', "knowledge").notice.startswith("No note in knowledge has the phrase")
    write_notes(tree, {"ssh.md": f"- {PHRASE} means a changed server.\n"})
    result = search(f'"{PHRASE}"')
    assert (result.hits[0].path, result.notice) == ("ssh.md", None)
