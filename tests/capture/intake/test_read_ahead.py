"""Whatever the order of reading, and wherever it is interrupted, the same messages are stored."""

import os
from contextlib import suppress
from itertools import permutations

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.capture.intake import rounds
from tests.capture.records import Session, plain, write
from tests.support.homes import make_agent

KEPT = "conversation, id, role, text, at, workspace, project, state, covered_chars"


def claude_forks(folder):
    """A session, two forks of it, and a rewind that takes back what the forks still hold."""
    original = Session(folder / "b.jsonl", sessionId="b")
    first_reply = original.turn("Deploy the shop.")
    original.turn("Use the old host.")
    for number, name in enumerate("ac", 1):
        (folder / f"{name}.jsonl").write_text(original.file.read_text().replace('Id": "b"', f'Id": "{name}"'))
        fork = Session(folder / f"{name}.jsonl", 100 * number, sessionId=name)
        fork.last = original.last
        fork.run(f"make deploy-{name}")
        fork.turn(f"Go on in fork {name}.")
    original.turn("Use the new host.", parentUuid=first_reply)


def plain_forks(folder):
    for length, name in enumerate("bac", 2):
        write(folder / f"{name}.jsonl", *(plain(number, conversation=name) for number in range(length)))


def interrupt(done, total):
    raise KeyboardInterrupt


def captured(home, db, host, folder, name, progress=None):
    agent = make_agent(home, name)
    add_source(agent, host, folder, since="all")
    with suppress(KeyboardInterrupt):
        capture(agent, progress=progress)
    capture(agent)
    rows = db.execute(
        f"SELECT {KEPT} FROM messages WHERE agent = ? AND text <> '' ORDER BY conversation, seq", (agent.name,)
    )
    return list(map(tuple, rows))


@pytest.mark.parametrize(("host", "write_forks"), [("claude-code", claude_forks), ("jsonl", plain_forks)])
def test_shared_history_goes_where_it_would_in_order_of_name(home, db, folder, monkeypatch, host, write_forks):
    write_forks(folder)
    by_name = captured(home, db, host, folder, "by-name")
    assert by_name[0][0] == "a"
    monkeypatch.setattr(rounds, "ROUND_BYTES", 1)
    for order in map("".join, permutations("abc")):
        for day, name in enumerate(order, 1):
            os.utime(folder / f"{name}.jsonl", (day * 86_400,) * 2)
        assert captured(home, db, host, folder, order) == by_name
        assert captured(home, db, host, folder, f"{order}-interrupted", interrupt) == by_name
    assert db.execute("SELECT count(*) FROM read_ahead").fetchone()[0] == 0


def test_a_copy_counts_once_and_a_later_capture_moves_nothing(agent, db, chat, monkeypatch):
    monkeypatch.setattr(rounds, "ROUND_BYTES", 1)
    plain_forks(chat.parent)
    os.utime(chat.parent / "a.jsonl", (1, 1))
    assert capture(agent).messages == 4
    before = list(map(tuple, db.execute("SELECT * FROM messages")))
    write(chat.parent / "0.jsonl", plain(0, conversation="0"))
    assert capture(agent, reread=True).messages == 0
    assert list(map(tuple, db.execute("SELECT * FROM messages"))) == before
