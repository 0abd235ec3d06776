"""Which passages get a vector, from which model, and for how long."""

import pytest

from hilo.capture import messages
from hilo.conversations import index, store, vectors
from hilo.conversations.searcher import search
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import talk
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent

PUPPY, TAXES = "My puppy chewed through the sofa cushions.", "The quarterly tax return is due on Friday."


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], LocalEmbedder.embed
    monkeypatch.setattr(LocalEmbedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch))
    return texts


def counts(agent):
    return index.using(agent, lambda it: [it.vector_count(block) for block in it.blocks()])


def test_other_words_find_a_message_once_it_has_a_vector(agent, db):
    talk(agent, ("user", PUPPY))
    talk(agent, ("user", TAXES), conversation="c2")
    query = "a young dog destroyed the couch"
    assert search(View(agent), query).hits == []
    assert vectors.has_work(db, agent)
    hilo("index")
    assert not vectors.has_work(db, agent)
    assert [hit.text for hit in search(View(agent), query).hits] == [PUPPY]
    assert hilo("search", query, "--scope", "conversations", "--json").json["mode"] == "hybrid"
    assert search(View(agent), "kernel panic in the network driver").hits == []
    talk(agent, ("user", "The walrus is too fresh to have a vector."), conversation="c3")
    assert search(View(agent), "walrus").hits[0].conversation == "c3"


def test_a_search_tells_when_many_messages_have_no_vectors(agent):
    talk(agent, *(("user", f"Feed walrus {number}.") for number in range(101)))
    # An agent with no notes is not told that they lack an index.
    assert hilo("search", "walrus", "--json").json["notice"] == "Keywords only for conversations. Run `hilo index`."


def test_the_newest_come_first_and_the_oldest_give_way(agent, db, embedded, monkeypatch):
    monkeypatch.setattr(vectors, "_BATCH", 1)
    talk(agent, ("user", PUPPY), ("user", "Yes."))
    db.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'messages'", (1 << store.BLOCK_BITS,))
    talk(agent, ("user", TAXES))
    index.refresh(agent)
    assert (vectors.embed(agent, seconds=0), embedded) == (False, [TAXES])
    assert (vectors.embed(agent), embedded) == (True, [TAXES, PUPPY])
    monkeypatch.setattr(vectors, "MOST_VECTORS", 1)
    vectors.embed(agent)
    assert counts(agent) == [0, 1]


def test_history_that_is_stored_later_does_not_displace_what_was_said_later(agent, db, embedded, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_VECTORS", 1)
    talk(agent, ("user", PUPPY))
    db.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'messages'", (1 << store.BLOCK_BITS,))
    talk(agent, ("user", TAXES), conversation="old")
    db.execute("UPDATE messages SET at = '2001-01-01T00:00:00.000+00:00' WHERE conversation = 'old'")
    assert index.using(agent, lambda it: (index.catch_up(it, db, agent, seconds=0), list(it.blocks()))) == (False, [0])
    index.refresh(agent)
    assert (vectors.embed(agent), embedded) == (True, [PUPPY])


def test_a_removal_takes_its_vector_and_leaves_the_others(agent, db, embedded):
    talk(agent, ("user", PUPPY), ("user", TAXES))
    index.refresh(agent)
    vectors.embed(agent)
    messages.withdraw(db, [1])
    index.refresh(agent)
    assert (counts(agent), vectors.embed(agent), len(embedded)) == ([1], True, 2)


def test_text_that_is_removed_while_it_is_embedded_leaves_no_vector(agent, db, monkeypatch):
    talk(agent, ("user", PUPPY))
    index.refresh(agent)
    embed = LocalEmbedder.embed

    def removed_meanwhile(self, texts):
        messages.withdraw(db, [1])
        index.refresh(agent)
        return embed(self, texts)

    monkeypatch.setattr(LocalEmbedder, "embed", removed_meanwhile)
    vectors.embed(agent)
    assert counts(agent) == [0]


def test_no_message_goes_to_a_remote_embedder(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    with EmbeddingServer() as server:
        talk(make_agent(home, **server.settings), ("user", PUPPY))
        hilo("remember", TAXES)
        hilo("index", "--yes")
        assert PUPPY in hilo("search", "sofa").out
    assert [it for it in ("tax return", "puppy") if it in " ".join(server.texts)] == ["tax return"]
