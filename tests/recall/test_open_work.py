"""Which handovers a session's start reads, and how the profile opens."""

import sqlite3
import tarfile
from contextlib import closing

import pytest

from hilo.consolidate import live_handovers
from hilo.consolidate.handovers import Handover, add
from hilo.home import database
from hilo.home.database import transaction
from hilo.home.layout import Home
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from tests.memory.history.test_versions import RELEASED_HOME
from tests.support.cli import hilo

pytestmark = pytest.mark.agent(semantic=False)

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
    assert [it.conversation for it in live_handovers.open_in(db, View(agent, folder="/a"), Projects.load(db))] == [
        "new",
        "old",
        "nowhere",
    ]
    assert [it.conversation for it in live_handovers.open_in(db, View(agent), Projects.load(db))] == ["nowhere"]


def test_open_work_that_is_forgotten_and_restored_is_open_again(agent, db):
    add(db, agent.name, Handover("c1", "/a", OPEN, False, "2026-03-01"), "live")
    hilo("forget", "Order chairs")
    assert live_handovers.open_in(db, View(agent, folder="/a"), Projects.load(db)) == []
    hilo("unforget", 1)
    assert [it.text for it in live_handovers.open_in(db, View(agent, folder="/a"), Projects.load(db))] == [OPEN]


def test_an_upgrade_marks_the_handovers_that_can_have_no_open_work(tmp_path):
    with tarfile.open(RELEASED_HOME) as archive:
        archive.extractall(tmp_path, filter="data")
    home, texts = Home.locate(tmp_path / "home"), {901: OPEN, 902: "## Open\n- Nothing.", 903: "## Open\n"}
    with closing(sqlite3.connect(home.database_file)) as old, old:
        columns = "id, text, agent, conversation, closed, through, state"
        old.executemany(f"INSERT INTO handovers ({columns}) VALUES (?, ?, 'a', 'c', 0, '', 'live')", texts.items())
        old.execute("INSERT INTO revision_cells VALUES (1, 'handovers', 903, 'text', ?, ?)", (OPEN, texts[903]))
    with database.connect(home) as db:
        assert [it for (it,) in db.execute("SELECT id FROM handovers WHERE id > 900 AND had_open_work")] == [901, 903]


@pytest.mark.parametrize(("conversations", "more"), [(106, "and 100 more"), (500, "and over 100 more")])
def test_many_open_ones_are_counted_up_to_a_hundred(agent, db, conversations, more):
    with transaction(db):
        for number in range(conversations):
            add(db, agent.name, Handover(f"c{number}", None, OPEN, False, "2026-03-01T00:00:00+00:00"), "live")
    shown = hilo("context", "--sections", "handover,others").out
    assert f'"c{conversations - 1}", as of' in shown and more in shown


@pytest.mark.parametrize(
    "title", ["# Standing agreements\n\n", "\ufeff\r\n<!-- mine -->\r\n# Profile\r\n", "Profile\n===\n", ""]
)
def test_the_profile_has_one_heading(agent, title):
    (agent.tree.root / "PROFILE.md").write_bytes(f"{title}- Answer briefly.\n".encode())
    shown = hilo("context", "--sections", "profile").out
    assert shown == "<hilo-memory>\n# Standing agreements with your owner\n- Answer briefly.\n</hilo-memory>\n"
