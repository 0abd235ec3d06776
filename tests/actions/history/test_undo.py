"""`hilo log`, `diff` and `undo`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.text.revert import revert
from tests.support.cli import hilo
from tests.support.conversations import say_batches
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes
from tests.support.nights import night
from tests.support.turns import SAID, edit, live_handover, notes_of, take_turn

pytestmark = pytest.mark.agent(semantic=False)

SHOP = "# Shop\n\n- The van is blue.\n"
LATER = "Invoices go out monthly."


def newest():
    return hilo("log", "--json").json["revisions"][0]


def test_the_log_shows_the_real_difference_and_not_the_models_account(agent, claude):
    write_notes(agent.tree, {"shop.md": SHOP})
    run = night(agent, claude, SAID, {"shop.md": f"{SHOP}- {SAID}\n"}, summary="I changed nothing.")
    saved, by_hand = hilo("log", "--json").json["revisions"]
    assert (saved["author"], saved["run"], by_hand["author"]) == ("consolidation", run, "hand")
    assert [(it["path"], it["added"], it["removed"]) for it in saved["notes"]] == [("shop.md", 1, 0)]
    assert (saved["tokens"], set(saved["checks"].values())) == (1100, {"passed"})
    assert "Its own account: I changed nothing." in hilo("log", "shop.md").out
    for target in ([], [run], [saved["revision"]]):
        assert f"+- {SAID}" in hilo("diff", *target).out


@pytest.mark.parametrize(
    "original", [SHOP, SHOP.rstrip(), "\ufeff" + SHOP.replace("\n", "\r\n"), "# Shop\r\n\nmixed\r"]
)
def test_undo_and_its_undo_give_identical_bytes(agent, claude, original):
    write_notes(agent.tree, {"shop.md": original})
    before = notes_of(agent.tree)
    run = night(agent, claude, SAID, {"shop.md": f"{SHOP}- {SAID}\n", "new/deep.md": "# New\n"}, "Deploy next.")
    after = notes_of(agent.tree)
    assert "Nothing was changed" in hilo("undo", "--dry-run").out
    assert notes_of(agent.tree) == after

    undone = hilo("undo", run, "--json").json
    assert (notes_of(agent.tree), live_handover(agent), undone["handovers_withdrawn"]) == (before, None, 1)
    assert not (agent.tree.memory / "new").exists()
    assert hilo("search", "deploys", "--json").json["hits"] == []
    assert "Nothing is left" in hilo("undo", run, code=1).err

    hilo("undo", undone["revision"])
    assert (notes_of(agent.tree), live_handover(agent).text) == (after, "Deploy next.")
    hilo("undo", run)
    assert notes_of(agent.tree) == before


def test_a_run_of_several_batches_goes_whole_and_is_requeued(home, claude):
    agent = make_agent(home, semantic=False, batch_chars=600)
    say_batches(agent, 3)
    assert hilo("consolidate", "--json").json["batches_verified"] == 3
    saved = notes_of(agent.tree)
    undone = hilo("undo", "--requeue", "--json").json
    assert (len(undone["undone"]), undone["messages_requeued"], notes_of(agent.tree)) == (3, 3, {})
    assert hilo("consolidate", "--json").json["batches_verified"] == 3
    assert notes_of(agent.tree) == saved


def test_messages_stay_covered_until_they_are_requeued(agent, claude):
    run = night(agent, claude, SAID, {"shop.md": f"- {SAID}\n"})
    hilo("undo")
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"
    assert hilo("undo", run, "--requeue", "--json").json["messages_requeued"] == 1
    hilo("undo")
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"


def test_later_edits_and_handovers_stay(agent, claude):
    write_notes(agent.tree, {"shop.md": SHOP})
    first = night(agent, claude, SAID, {"shop.md": f"{SHOP}- {SAID}\n"}, "First.")
    night(agent, claude, LATER, {"shop.md": f"{SHOP}- {SAID}\n- {LATER}\n"}, "Second.")
    write_notes(agent.tree, {"shop.md": f"{SHOP}- Mine.\n- {SAID}\n- {LATER}\n"})
    hilo("undo", first)
    assert (agent.tree.read("shop.md"), live_handover(agent).text) == (f"{SHOP}- Mine.\n- {LATER}\n", "Second.")


def test_the_earlier_handover_comes_back(agent, claude):
    night(agent, claude, SAID, {}, "First.")
    night(agent, claude, LATER, {}, "Second.")
    hilo("undo")
    assert live_handover(agent).text == "First."


@pytest.mark.parametrize(
    ("since", "named"),
    [
        ({"shop.md": f"{SHOP}- The shop deploys on Fridays.\n"}, "shop.md has had the line"),
        ({"shop.md": SHOP, "ops.md": f"- {SAID}\n"}, "has moved from shop.md to ops.md"),
    ],
)
def test_a_conflict_is_named_and_changes_nothing(agent, claude, since, named):
    write_notes(agent.tree, {"shop.md": SHOP})
    run = night(agent, claude, SAID, {"shop.md": f"{SHOP}- {SAID}\n", "other.md": "# Other\n"})
    write_notes(agent.tree, since)
    before = notes_of(agent.tree)
    assert named in hilo("undo", run, code=1).err
    assert notes_of(agent.tree) == before
    assert live_handover(agent)


def test_a_note_deleted_by_hand_comes_back(agent):
    write_notes(agent.tree, {"shop.md": SHOP})
    hilo("log")
    (agent.tree.memory / "shop.md").unlink()
    hilo("undo", newest()["revision"])
    assert notes_of(agent.tree) == {"shop.md": SHOP.encode()}


def test_a_credential_that_history_lacks_survives_an_undo(agent, claude):
    original = f"{SHOP}- key: {fake_api_key()}\n"
    write_notes(agent.tree, {"shop.md": original})
    take_turn(agent, claude, edit("shop.md", "blue.", f"blue.\n- {SAID}"))
    assert SAID in agent.tree.read("shop.md")
    hilo("undo")
    assert agent.tree.read_exact("shop.md") == original
    assert "would lose a credential" in hilo("undo", 1, code=1).err


def test_saying_no_changes_nothing(agent, claude):
    night(agent, claude, SAID, {"shop.md": f"- {SAID}\n"})
    hilo("undo", terminal=True, stdin="n\n", code=1)
    assert SAID in agent.tree.read("shop.md")


@pytest.mark.parametrize("target", ["999", "9" * 30, "20260101-abcdef", "☃"])
def test_an_unknown_target_is_an_error(agent, target):
    for command in ("undo", "diff"):
        assert "no revision or run" in hilo(command, target, code=1).err


def test_one_agent_cannot_undo_anothers_run(home, agent, claude):
    run = night(agent, claude, SAID, {"shop.md": f"- {SAID}\n"})
    make_agent(home, "other")
    hilo("undo", run, "-a", "other", code=1)
    assert hilo("undo", run, "--json").json["run"] == run


@given(st.lists(st.sampled_from(["always", "removed", "added", "later"]), max_size=12))
def test_reverting_leaves_exactly_the_other_lines(kinds):
    def text(*present):
        return "# Note\n" + "".join(f"- {chr(97 + n) * 3}\n" for n, kind in enumerate(kinds) if kind in present)

    result = revert(text("always", "removed"), text("always", "added"), text("always", "added", "later"))
    assert sorted(result.splitlines()) == sorted(text("always", "removed", "later").splitlines())
