"""Undoing a run of which some lines have been touched since."""

import pytest

from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes
from tests.support.nights import night
from tests.support.turns import SAID, live_handover, notes_of
from tests.support.web import console_of

pytestmark = pytest.mark.agent(semantic=False)

SHOP = "# Shop\n\n- The van is blue.\n"
SHELVES = [f"- Shelf {number} holds boxes.\n" for number in range(19)]
WRITTEN = "".join([SHOP, *SHELVES[:9], f"- {SAID}\n", *SHELVES[9:]])
MINE = "The shop deploys on Fridays."


@pytest.fixture
def run(agent, claude):
    write_notes(agent.tree, {"shop.md": SHOP})
    return night(agent, claude, SAID, {"shop.md": WRITTEN}, "Deploy next.")


def test_the_other_lines_are_taken_back_and_can_be_brought_back(agent, run):
    write_notes(agent.tree, {"shop.md": WRITTEN.replace(SAID, MINE)})
    edited = notes_of(agent.tree)
    refusal = " ".join(hilo("undo", code=1).err.split())
    assert SAID in refusal and f"hilo undo {run} --partial" in refusal
    assert SAID in hilo("undo", run, "--partial", "--dry-run").err
    assert notes_of(agent.tree) == edited

    done = hilo("undo", run, "--partial", "--json").json
    assert agent.tree.read("shop.md") == f"{SHOP}- {MINE}\n"
    assert done["conflicts"] == [f"shop.md has had the line '- {SAID}' edited since."]
    assert (live_handover(agent), done["messages_requeued"]) == (None, 0)
    assert "except for 1 conflict" in hilo("log", "--json").json["revisions"][0]["summary"]

    hilo("undo", done["revision"])
    assert (notes_of(agent.tree), live_handover(agent).text) == (edited, "Deploy next.")
    assert hilo("why", "shop.md:4", "--json").json["lines"][0]["run"] == run
    assert hilo("undo", run, "--partial", "--requeue", "--json").json["messages_requeued"] == 1


def test_sub_bullets_keep_their_parent(agent, run):
    kept = f"- {SAID}\n  - Never after five.\n"
    write_notes(agent.tree, {"shop.md": WRITTEN.replace(f"- {SAID}\n", kept)})
    assert "added under" in hilo("undo", run, code=1).err
    hilo("undo", run, "--partial")
    assert agent.tree.read("shop.md") == SHOP + kept


def test_a_line_moved_to_another_note_stays_there(agent, run):
    write_notes(agent.tree, {"shop.md": WRITTEN.replace(f"- {SAID}\n", ""), "ops.md": f"- {SAID}\n"})
    assert "has moved from shop.md to ops.md" in hilo("undo", run, "--partial").err
    assert notes_of(agent.tree) == {"shop.md": SHOP.encode(), "ops.md": f"- {SAID}\n".encode()}


def test_a_note_that_would_lose_a_credential_is_left_whole(agent):
    secret = f"- key: {fake_api_key()}\n"
    write_notes(agent.tree, {"shop.md": SHOP, "keys.md": secret})
    hilo("log")
    assert "would lose a credential" in hilo("undo", 1, "--partial").err
    assert notes_of(agent.tree) == {"keys.md": secret.encode()}


def test_with_nothing_else_to_take_back_it_is_refused(agent):
    write_notes(agent.tree, {"shop.md": f"- {SAID}\n"})
    hilo("log")
    write_notes(agent.tree, {"shop.md": f"- {MINE}\n"})
    assert "--partial" not in hilo("undo", 1, "--partial", code=1).err


def test_the_console_names_the_line_and_takes_back_the_rest(home, agent, run):
    write_notes(agent.tree, {"shop.md": WRITTEN.replace(SAID, MINE)})
    with console_of(home) as console:
        asked = console.text(page := f"/agents/{agent.name}/runs/{run}/undo")
        assert "Left as it is: shop.md has had the line" in asked and SAID in asked
        assert "except for 1 conflict" in console.confirm(asked, page).text
    assert agent.tree.read("shop.md") == f"{SHOP}- {MINE}\n"
