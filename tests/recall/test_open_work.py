"""Which handovers a session's start reads, and how the profile opens."""

import pytest

from hilo.consolidate.handovers import Handover, add
from hilo.home.database import transaction
from hilo.recall import open_work
from tests.support.cli import hilo

OPEN = "## Open\n- Order chairs."


def test_only_each_conversations_latest_counts_and_the_folders_own_come_first(agent, db):
    for day, (name, folder, text, closed) in enumerate(
        [
            ("old", "/a", OPEN, False),
            ("closed", "/a", OPEN, False),
            ("closed", "/a", "", True),
            ("done", "/a", OPEN, False),
            ("done", "/a", "## Open\n- Nothing.", False),
            ("moved", "/a", OPEN, False),
            ("moved", "/b", OPEN, False),
            ("new", "/a", OPEN, False),
            ("nowhere", None, OPEN, False),
        ]
    ):
        add(db, agent.name, Handover(name, folder, text, closed, f"2026-03-0{day + 1}"), "live")
    assert [it.conversation for it in open_work.open_in(db, agent, "/a")] == ["new", "old", "nowhere"]
    assert [it.conversation for it in open_work.open_in(db, agent, None)] == ["nowhere"]


@pytest.mark.parametrize(("conversations", "more"), [(106, "and 100 more"), (500, "and over 100 more")])
def test_many_open_ones_are_counted_up_to_a_hundred(agent, db, conversations, more):
    with transaction(db):
        for number in range(conversations):
            add(db, agent.name, Handover(f"c{number}", None, OPEN, False, "2026-03-01T00:00:00+00:00"), "live")
    shown = hilo("context", "--sections", "handover,others").out
    assert f'"c{conversations - 1}", as of' in shown and more in shown


@pytest.mark.parametrize("title", ["# Standing agreements\n\n", "\ufeff\r\n<!-- mine -->\r\n# Profile\r\n", ""])
def test_the_profile_has_one_heading(agent, title):
    (agent.tree.root / "PROFILE.md").write_bytes(f"{title}- Answer briefly.\n".encode())
    shown = hilo("context", "--sections", "profile").out
    assert shown == "<hilo-memory>\n# Standing agreements with your owner\n- Answer briefly.\n</hilo-memory>\n"
