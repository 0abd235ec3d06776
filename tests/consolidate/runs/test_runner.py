"""Checkpoints, hand edits and the ways out of a failed run."""

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.errors import BusyError
from tests.support.anthropic_server import Reply, batch_of, failure, faithful
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes
from tests.support.turns import (
    LINE,
    SAID,
    claim,
    delete,
    distinct_lines,
    edit,
    live_handover,
    notes_of,
    stubborn,
    take_turn,
    write,
)

GOOD = {"notes": ["shop.md"], "claims": [claim()]}


def topics(claude):
    return [batch_of(request).findtext(".//message").split()[0] for request in claude.requests]


def failing_at_topic_3(request):
    is_third = "Topic3" in batch_of(request).findtext(".//message")
    return Reply(text="No.", stop_reason="something_new") if is_third else faithful(request)


@pytest.fixture
def failed(home, claude):
    """An agent whose run of five batches stands at the third."""
    agent = make_agent(home, batch_chars=600, semantic=False)
    say_batches(agent, 5)
    claude.default = failing_at_topic_3
    assert start(agent, scheduled=True).outcome == "failed"
    return agent


def test_the_checkpoint_handovers_and_renewal_wait_for_the_whole_run(failed, claude, db):
    assert len(notes_of(failed.tree)) == 2
    assert (runs.checkpoint(db, "scout"), live_handover(failed), runs.generation(db, "scout")) == (None, None, 0)
    run = runs.open_run(db, "scout").id

    claude.default = faithful
    say(failed, "Said later.")
    result = start(failed)
    assert (result.run, result.outcome, result.batches_verified, result.pending_messages) == (run, "saved", 5, 1)
    assert topics(claude) == ["Topic1", "Topic2", "Topic3", "Topic3", "Topic4", "Topic5"]
    assert runs.checkpoint(db, "scout") and live_handover(failed) and runs.generation(db, "scout") == 1


def test_scheduled_starts_make_three_attempts_in_all_and_the_owner_can_make_more(failed, claude):
    second, third, *later = (start(failed, scheduled=True) for _ in range(5))
    assert topics(claude) == ["Topic1", "Topic2", "Topic3", "Topic3", "Topic3", "Topic4", "Topic5"]
    assert all(command in second.errors[0] for command in ("hilo consolidate", "run rebuild", "run skip"))
    assert "Conversation c3 was set aside" in third.warnings[0]
    assert {result.outcome for result in later} == {"nothing_new"}
    claude.default = faithful
    hilo("run", "requeue")
    assert start(failed).outcome == "saved"
    assert topics(claude)[-1] == "Topic3"


def test_finished_batches_of_an_open_run_are_not_pending(failed):
    def pending():
        return hilo("status", "--json", code=1).json["agents"][0]["pending_messages"]

    assert pending() == hilo("consolidate", "--dry-run", "--json").json["pending_messages"] == 3
    assert "2 messages still pending" in hilo("run", "skip").out
    assert pending() == 2


def test_an_accepted_batch_is_not_pending(home, claude):
    agent = make_agent(home, batch_chars=600, semantic=False)
    write_notes(agent.tree, {"a.md": distinct_lines("a", 12)})
    say_batches(agent, 3)
    claude.script, claude.default = [faithful], stubborn(delete("a.md"))
    assert start(agent).pending_messages == 2
    assert hilo("run", "accept", "--yes", "--json").json["pending_messages"] == 1


def test_new_settings_do_not_replace_a_frozen_run(failed, home, claude):
    claude.default = faithful
    result = start(make_agent(home, batch_chars=60_000, batch_limit=1, timezone="Asia/Tokyo", model="another"))
    assert (result.outcome, result.batches_total) == ("saved", 5)
    assert batch_of(claude.requests[-1]).find(".//message").get("at").endswith("+00:00")
    assert claude.requests[-1].body["model"] == "another"


def test_rebuild_starts_from_the_checkpoint_and_keeps_notes(failed, home, claude):
    kept = notes_of(failed.tree)
    make_agent(home, semantic=False)
    claude.default = stubborn()
    result = hilo("run", "rebuild", "--json").json
    assert (result["outcome"], result["batches_total"], result["pending_messages"]) == ("saved", 1, 0)
    assert len(batch_of(claude.requests[-1])) == 5
    assert notes_of(failed.tree) == kept
    assert [run["outcome"] for run in hilo("run", "list", "--json").json["runs"]] == ["saved", "rebuilt"]
    assert "no failed or paused run" in hilo("run", "rebuild", code=1).err


def test_skip_passes_over_one_batch_and_records_it(failed, claude, db):
    assert hilo("run", "skip", "--json").json["outcome"] == "unfinished"
    result = start(failed)
    assert (result.outcome, result.batches_verified, result.pending_messages) == ("saved_with_warnings", 4, 0)
    assert result.warnings == ["Batch 3 was skipped by the owner."]
    assert topics(claude)[3:] == ["Topic4", "Topic5"]
    assert runs.generation(db, "scout") == 0
    assert "Batch 3: skipped" in hilo("run", "show").out


def test_accept_refuses_a_batch_stopped_for_another_reason(failed):
    assert "not stopped only for lost lines" in hilo("run", "accept", code=1).err


def test_accept_shows_the_diff_and_publishes_without_another_call(home, claude):
    agent = make_agent(home, semantic=False)
    write_notes(agent.tree, {"a.md": distinct_lines("a", 12)})
    assert "hilo run accept" in take_turn(agent, claude, delete("a.md")).errors[0]
    calls = len(claude.requests)

    assert "-- a3a a3b a3c" in hilo("run", "accept", terminal=True, stdin="n\n", code=1).out
    assert "a.md" in notes_of(agent.tree)
    assert "Saved with warnings" in hilo("run", "accept", "--yes").out
    assert (notes_of(agent.tree), len(claude.requests)) == ({}, calls)
    assert live_handover(agent)


def test_renewal_can_be_off(home, claude, db):
    agent = make_agent(home, renewal=False)
    assert take_turn(agent, claude).outcome == "saved"
    assert runs.generation(db, "scout") == 0


def test_one_run_at_a_time(agent, claude):
    def meanwhile(request):
        with pytest.raises(BusyError):
            start(agent)
        return faithful(request)

    say(agent, SAID)
    claude.script = [meanwhile]
    assert start(agent).outcome == "saved"


def edited_meanwhile(agent, claude, by_owner, *calls):
    def reply(request):
        write_notes(agent.tree, by_owner)
        return stubborn(*calls, **GOOD)(request)

    say(agent, SAID)
    claude.script = [reply]
    return start(agent)


def test_a_line_that_the_owner_adds_meanwhile_is_merged(agent, claude):
    write_notes(agent.tree, {"shop.md": "# Shop\n"})
    result = edited_meanwhile(
        agent, claude, {"shop.md": "# Shop\n- Invoices go out on the 3rd"}, edit("shop.md", "", LINE)
    )
    assert result.outcome == "saved"
    assert agent.tree.read("shop.md") == f"# Shop\n- Invoices go out on the 3rd\n{LINE}\n"


def test_a_clashing_hand_edit_wins_and_the_batch_is_tried_again(agent, claude):
    write_notes(agent.tree, {"shop.md": "- Mondays\n"})
    calls = write("other.md", "- New\n"), edit("shop.md", "- Mondays", LINE)
    assert edited_meanwhile(agent, claude, {"shop.md": "- Fridays\n"}, *calls).outcome == "failed"
    assert notes_of(agent.tree) == {"shop.md": b"- Fridays\n"}
    assert start(agent).outcome == "saved"


def test_an_edit_keeps_the_bom_line_ends_and_masked_lines(agent, claude, home):
    key = fake_api_key()
    original = f"\ufeff# Shop\r\n- key: {key}\r\n"
    write_notes(agent.tree, {"shop.md": original})
    assert take_turn(agent, claude, edit("shop.md", "", LINE), **GOOD).outcome == "saved"
    assert agent.tree.read_exact("shop.md") == f"{original}{LINE}\r\n"
    assert key.encode() not in home.database_file.read_bytes()


def test_a_root_contents_page_is_edited_where_it_lies(agent, claude):
    (agent.tree.root / "MEMORY.md").write_text("# Memory\n")
    calls = write("shop.md", LINE), edit("MEMORY.md", "", "- [Shop](memory/shop.md)")
    assert take_turn(agent, claude, *calls, notes=["shop.md", "MEMORY.md"], claims=[claim()]).outcome == "saved"
    assert "[Shop]" in (agent.tree.root / "MEMORY.md").read_text()
    assert not (agent.tree.memory / "MEMORY.md").exists()


def test_the_tools_see_staged_edits_and_refuse_clashes(agent, claude):
    write_notes(agent.tree, {"road_map.md": "- Ship the kiosk.\n", "road map.md": "- Hire.\n", "bad.md": b"\xff"})
    (agent.tree.root / "PROFILE.md").write_text("- Be brief.\n")
    say(agent, SAID)
    refused = [write(path, "x") for path in ("Road_Map.md", "road_map.md/x.md", "PROFILE.md", "bad.md")]
    staged = [edit("road_map.md", "kiosk", "canoe"), ("search_notes", {"query": "canoe kiosk"}), ("list_notes", {})]
    claude.script = [Reply([*refused, ("run_shell", {}), ("read_note", {}), *staged])]
    start(agent)
    results = claude.tool_results()
    assert [result["is_error"] for result in results] == [True] * 6 + [False] * 3
    assert results[7]["content"] == "road_map.md:1: - Ship the canoe."
    assert "road map.md" in results[8]["content"]


def test_a_batch_that_is_too_large_is_split(agent, claude):
    say(agent, "First fact.", "Second fact.")
    claude.script = [failure(400, "prompt is too long: 250000 tokens", "invalid_request_error")]
    result = start(agent)
    assert (result.outcome, [batch.label for batch in result.batches]) == ("saved", ["1a", "1b"])
    assert topics(claude) == ["First", "First", "Second"]


def test_splitting_ends(agent, claude):
    say(agent, *["A fact of some length. " * 9 + str(number) for number in range(64)])
    claude.default = failure(413)
    assert start(agent).outcome == "failed"
    assert len(claude.requests) == 5
