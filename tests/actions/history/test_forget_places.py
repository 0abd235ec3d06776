"""Forgetting beside notes that cannot be read, and in notes that move."""

import pytest

from hilo.memory.forgotten import Forgotten
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.nights import night

pytestmark = pytest.mark.agent(semantic=False)

COPY = "work.md (conflicted copy).md"
WORK = "- We use Redis for queues.\n- Lunch is at noon.\n"
SHOP = "# Shop\n\nStatus: done\n\n- The shop sells bread and cakes.\n"


@pytest.mark.parametrize("was_readable", [False, True])
@pytest.mark.parametrize("target", ["work.md:1", "We use Redis for queues"])
def test_a_note_that_is_not_utf8_is_named_and_left_alone(agent, target, was_readable):
    write_notes(agent.tree, {"work.md": WORK} | ({COPY: WORK} if was_readable else {}))
    hilo("log")
    write_notes(agent.tree, {COPY: (damaged := f"{WORK}- Café.\n".encode("latin-1"))})
    assert f"{COPY} is not UTF-8 text. Save it as UTF-8. It was not checked" in hilo("forget", target).err
    assert agent.tree.read("work.md") == "- Lunch is at noon.\n"
    assert (agent.tree.memory / COPY).read_bytes() == damaged
    for named in (COPY, f"{COPY}:1", "Café"):
        assert f"{COPY} is not UTF-8" in hilo("forget", named, code=1).err
    hilo("unforget")
    assert agent.tree.read("work.md") == WORK


def kept_out_of(db, agent):
    hilo("log")
    forgotten = Forgotten.load(db, agent.tree.id)
    return [it for it in ("shop.md", "bakery/shop.md", "store.md") if not forgotten.cut("Status: done\n", it)]


def classify():
    hilo("domain", "add", "bakery", "The shop that sells bread and cakes")
    hilo("classify")


def test_a_short_phrase_follows_its_note_through_classify_and_undo(agent, db):
    write_notes(agent.tree, {"shop.md": SHOP})
    hilo("forget", "shop.md:3")
    classify()
    assert kept_out_of(db, agent) == ["bakery/shop.md"]
    hilo("undo", "--yes")
    assert kept_out_of(db, agent) == ["shop.md"]


@pytest.mark.parametrize(("text", "added"), [(SHOP, ""), (SHOP, "- It opens at six.\n"), ("\n\nStatus: done\n", "")])
def test_it_follows_a_move_by_hand_and_frees_the_old_path(agent, claude, text, added):
    write_notes(agent.tree, {"shop.md": text})
    hilo("forget", "shop.md:3")
    moved = agent.tree.read("shop.md") + added
    (agent.tree.memory / "shop.md").unlink()
    write_notes(agent.tree, {"store.md": moved, "other.md": "- Unrelated.\n"})
    night(agent, claude, "Hello there.", {"store.md": f"{moved}\nStatus: done\n", "shop.md": "Status: done\n"})
    assert "Status" not in agent.tree.read("store.md")
    assert agent.tree.read("shop.md") == "Status: done\n"


@pytest.mark.parametrize("by_hand", [False, True])
def test_unforget_puts_the_line_where_its_note_has_moved(agent, by_hand):
    write_notes(agent.tree, {"shop.md": SHOP})
    hilo("forget", "shop.md:3")
    if by_hand:
        (agent.tree.memory / "shop.md").rename(agent.tree.memory / "store.md")
    else:
        classify()
    hilo("unforget")
    assert agent.tree.read("store.md" if by_hand else "bakery/shop.md") == SHOP
    assert agent.tree.read("shop.md") is None


def test_it_stays_with_a_note_that_was_only_deleted(agent, db):
    write_notes(agent.tree, {"shop.md": SHOP})
    hilo("forget", "shop.md:3")
    (agent.tree.memory / "shop.md").unlink()
    write_notes(agent.tree, {"store.md": WORK})
    assert kept_out_of(db, agent) == ["shop.md"]
