"""The conversation index follows the messages, whatever happens to either."""

import sqlite3
from contextlib import closing

import pytest

from hilo.capture import messages
from hilo.conversations import index, searcher, store
from hilo.conversations.ranking import reading
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import talk
from tests.support.homes import make_agent

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

SECRET = "The walrus hides behind the boiler."


def found(agent, query):
    return [hit.text for hit in searcher.search(View(agent), query).hits]


def is_indexed(agent, word):
    return any(word.encode() in file.read_bytes() for file in agent.tree.runtime.glob(f"{store.FILE_NAME}*"))


def start_next_block(db):
    db.execute("UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'messages'", (1 << store.BLOCK_BITS,))


def versions(agent):
    return [block.version for block in index.using(agent, store.Store.blocks).values()]


@pytest.fixture
def indexed(agent, db):
    talk(agent, ("user", SECRET))
    start_next_block(db)
    talk(agent, ("user", "Feed the pelican."), conversation="c2")
    index.refresh(agent)
    assert is_indexed(agent, "walrus")
    return agent


def test_the_index_holds_words_and_no_text(indexed):
    assert not is_indexed(indexed, "hides behind")
    assert store.index_file(indexed).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "removal",
    [
        lambda db: messages.withdraw(db, [1]),
        lambda db: messages.prune(db, [(1, SECRET)]),
        lambda db: db.execute("DELETE FROM messages WHERE seq = 1"),
        lambda db: db.execute("UPDATE messages SET text = 'Something else lies in this place now.' WHERE seq = 1"),
    ],
    ids=["withdrawn", "pruned", "deleted", "rewritten"],
)
def test_removed_text_is_never_served_and_leaves_the_file(indexed, db, removal, monkeypatch):
    newer = versions(indexed)[1]
    removal(db)
    with monkeypatch.context() as stale:
        stale.setattr(index, "catch_up", lambda *_: True)
        assert found(indexed, "walrus") == []
    index.refresh(indexed)
    assert not is_indexed(indexed, "walrus")
    assert versions(indexed)[1] == newer
    assert found(indexed, "pelican") == ["Feed the pelican."]


def test_forgotten_words_leave_the_file_and_come_back(indexed):
    newer = versions(indexed)[1]
    hilo("forget", SECRET)
    index.refresh(indexed)
    assert not is_indexed(indexed, "walrus")
    assert versions(indexed)[1] == newer
    hilo("unforget")
    assert found(indexed, "walrus") == [SECRET]


def test_a_new_message_touches_only_the_newest_block(indexed):
    before = versions(indexed)
    talk(indexed, ("assistant", "The pelican is fed."), conversation="c2")
    assert found(indexed, "pelican") == ["Feed the pelican.", "The pelican is fed."]
    assert [old == new for old, new in zip(before, versions(indexed), strict=True)] == [True, False]


def test_another_agents_messages_stay_out(indexed, home):
    talk(other := make_agent(home, "other", semantic=False), ("user", "The heron is mine."))
    assert (found(indexed, "heron"), found(other, "walrus")) == ([], [])
    assert not is_indexed(indexed, "heron")


def alter(file, sql):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(sql)


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:9_000]),
        lambda file: file.write_bytes(b""),
        lambda file: alter(file, "UPDATE made_with SET recipe = 'older'"),
        lambda file: alter(file, "DROP TABLE postings"),
        lambda file: alter(file, "UPDATE postings SET places = x'ffffff7f'"),
        lambda file: alter(file, "UPDATE postings SET places = x'01'"),
        lambda file: alter(file, "UPDATE outlines SET passages = zeroblob(length(passages))"),
        lambda file: alter(file, "UPDATE blocks SET through = through + 9"),
    ],
)
def test_a_damaged_or_outdated_index_is_made_again(indexed, harm):
    harm(store.index_file(indexed))
    assert found(indexed, "walrus") == [SECRET]
    assert index.using(indexed, store.Store.is_sound)


def test_search_goes_on_where_the_index_cannot_be_written(agent):
    talk(agent, ("user", SECRET))
    store.index_file(agent).mkdir(parents=True)
    assert found(agent, "walrus") == [SECRET]
    assert "Cannot write the conversation index" in hilo("index", code=1).err


def test_search_reads_what_is_there_while_another_process_indexes(indexed, monkeypatch):
    monkeypatch.setattr(reading, "_LOCK_WAIT", 0)
    talk(indexed, ("user", "And the heron."), conversation="c3")
    with store.opened(store.index_file(indexed), 0) as other, other.writing():
        result = searcher.search(View(indexed), "walrus")
    assert [hit.text for hit in result.hits] == [SECRET]
    assert "hilo index" in result.notice


def test_a_search_with_no_time_for_all_indexes_the_newest_and_says_so(indexed, monkeypatch):
    monkeypatch.setattr(searcher, "_CATCH_UP_SECONDS", 0)
    store.discard(store.index_file(indexed))
    result = searcher.search(View(indexed), "pelican")
    assert (len(result.hits), "hilo index" in result.notice) == (1, True)
    assert searcher.search(View(indexed), "walrus").notice is None


def test_turning_the_search_off_removes_the_index(indexed):
    hilo("agent", "set", "scout", "conversation_search=false")
    hilo("index")
    assert not store.index_file(indexed).exists()
