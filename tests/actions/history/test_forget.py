"""`hilo forget` and `unforget`."""

from datetime import timedelta

import pytest

from hilo import clock
from hilo.memory.forgotten import Forgotten, cleared_handover
from tests.support.anthropic_server import failure, faithful
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes
from tests.support.nights import night, sent_to
from tests.support.turns import claim, live_handover, notes_of

pytestmark = pytest.mark.agent(semantic=False)

FACT = "The office runs on Fernet VPN."
REST = "# Office\n\n- Lunch is at noon.\n"


@pytest.fixture
def run(agent, claude):
    return night(agent, claude, FACT, {"office.md": f"{REST}- {FACT}\n"}, f"## Open\n- Order chairs.\n- {FACT}")


def shown_anywhere(agent):
    commands = [("search", "office VPN"), ("recall", "Which VPN does the office run on?", "--explain"), ("context",)]
    texts = [*(hilo(*it).out for it in commands), str(notes_of(agent.tree)), str(live_handover(agent))]
    return any("fernet" in text.lower() for text in texts)


@pytest.mark.parametrize("target", ["office.md:4", "memory/office.md:4-9", FACT, "OFFICE runs on fernet vpn"])
def test_forget_and_unforget(agent, run, target):
    before = notes_of(agent.tree), live_handover(agent)
    assert f"-- {FACT}" in hilo("forget", target, "--dry-run").out
    assert shown_anywhere(agent)
    hilo("forget", target)
    assert not shown_anywhere(agent)
    assert (agent.tree.read("office.md"), live_handover(agent).text.strip()) == (REST, "## Open\n- Order chairs.")
    (listed,) = hilo("forget", "--list", "--json").json["forgotten"]
    hilo("unforget", listed["id"])
    assert (notes_of(agent.tree), live_handover(agent)) == before
    assert "Nothing is forgotten" in hilo("forget", "--list").out


def test_rebuilding_the_index_and_pending_input_does_not_teach_it_again(agent, claude, run):
    say(agent, "Remember: the office runs on Fernet VPN, and the printer on the second floor jams daily.")
    claude.default = failure(400, kind="invalid_request_error")
    hilo("consolidate", code=1)
    assert hilo("forget", FACT, "--json").json["waiting_messages"] == 1
    hilo("index", "--rebuild")
    claude.default = faithful
    claude.requests.clear()
    hilo("run", "rebuild", "--yes")
    assert "Fernet" not in sent_to(claude)
    assert "printer" in str(notes_of(agent.tree))
    assert not shown_anywhere(agent)


def test_a_model_that_writes_it_anyway_is_overruled_and_the_owner_told(agent, claude, run, set_clock):
    hilo("forget", FACT)
    set_clock(clock.now() + timedelta(days=1))
    again = night(agent, claude, FACT, {"net.md": f"- {FACT}\n- Cables are grey.\n"}, FACT)
    assert agent.tree.read("net.md") == "- Cables are grey.\n"
    assert not shown_anywhere(agent)
    assert "hilo unforget 1" in hilo("run", "show", again).out


def test_only_the_forgettings_that_were_said_again_afterwards_are_named(agent, claude, run, set_clock):
    write_notes(agent.tree, {"more.md": "- The kiln is fired on Mondays.\n- Parcels go by night train.\n"})
    say(agent, "Parcels go by night train.")
    for words in ("The kiln is fired on Mondays", FACT, "Parcels go by night train"):
        hilo("forget", words)
    set_clock(clock.now() + timedelta(days=1))
    say(agent, f"As I said: {FACT}")
    say(agent, "The kiln is fired on Mondays.", role="assistant")
    claude.default = faithful
    ran = hilo("consolidate")
    shown = ran.out + ran.err
    assert [number for number in (1, 2, 3) if f"hilo unforget {number}" in shown] == [2]


def test_a_forget_during_the_models_turn_has_the_batch_done_again(agent, claude, run):
    def forget_meanwhile(request):
        hilo("forget", FACT)
        return faithful(request)

    say(agent, FACT, "Desks are oak.")
    claude.script, claude.default = [forget_meanwhile], faithful
    hilo("consolidate")
    assert "Fernet" not in str(claude.requests[-1].body)
    assert "oak" in str(notes_of(agent.tree))
    assert not shown_anywhere(agent)


def test_forget_outranks_undo(agent, claude, run):
    undo = hilo("undo", run, "--requeue", "--json").json["revision"]
    hilo("forget", FACT)
    assert "Forgotten text stays out" in hilo("undo", undo).err
    assert agent.tree.read("office.md") == REST
    assert not shown_anywhere(agent)


def test_a_run_can_be_undone_after_a_forget_but_a_forget_cannot(agent, run):
    revision = hilo("forget", FACT, "--json").json["revision"]
    assert "hilo unforget" in hilo("undo", revision, code=1).err
    hilo("undo", run)
    assert notes_of(agent.tree) == {}


def test_the_quote_behind_a_reworded_line_is_masked(agent, claude):
    line = "Fernet provides the company network tunnel."
    run = night(agent, claude, FACT, {"net.md": f"- {line}\n"}, claims=[claim("net.md", line, FACT)])
    hilo("forget", "net.md:1")
    hilo("undo", run, "--requeue")
    claude.default = faithful
    claude.requests.clear()
    hilo("consolidate")
    assert "[forgotten]" in sent_to(claude)
    assert "Fernet" not in sent_to(claude)


def test_a_note_goes_with_its_entry_in_the_contents_page(agent):
    notes = {"MEMORY.md": "- [VPN](it/vpn.md)\n- [Office](office.md)\n", "it/vpn.md": FACT, "office.md": REST}
    write_notes(agent.tree, notes)
    before = notes_of(agent.tree)
    hilo("forget", "it/vpn.md")
    assert notes_of(agent.tree) == {"MEMORY.md": b"- [Office](office.md)\n", "office.md": REST.encode()}
    hilo("unforget")
    assert notes_of(agent.tree) == before


def test_only_the_entries_that_would_lead_nowhere_go(agent):
    stays = "- [[vpn]]\n- [Lost](lost.md)\n- [IT](it)\n- [Both](it/vpn.md), [of them](old/far/VPN.markdown)\n"
    notes = {"MEMORY.md": f"- [[it/VPN]]\n{stays}", "it/INDEX.md": "- [A](./vpn)\r\n- Plain.\r\n"}
    write_notes(agent.tree, notes | {"it/vpn.md": FACT, "old/far/VPN.markdown": REST})
    hilo("forget", "it/vpn.md")
    assert [agent.tree.read_exact(it) for it in notes] == [stays, "- Plain.\r\n"]


@pytest.mark.parametrize(
    ("note", "words", "left"),
    [
        (f"\ufeff- {FACT}\r\n- Tea.\r\n", FACT, "\ufeff- Tea.\r\n"),
        (f"- 2026-03-09: Desks are oak. {FACT} Tea is free.\n", FACT, "- 2026-03-09: Desks are oak. Tea is free.\n"),
        ("- The office runs\n  on **Fernet** VPN.\n- Tea.\n", FACT, "- Tea.\n"),
        (
            "| a | b |\n|---|---|\n| vpn | Fernet |\n| tea | free |\n",
            "Fernet",
            "| a | b |\n|---|---|\n| tea | free |\n",
        ),
        ("## Jo\n- Tea.\n## Zed Quill\n\n- Sued.\n", "Zed Quill", "## Jo\n- Tea.\n## [forgotten]\n\n- Sued.\n"),
        ("## Zed\n- Zed is sued.\n## Jo\n- Tea.\n", "Zed", "## Jo\n- Tea.\n"),
        ("- Jo\n- Zed\r\n\t- Sued.\n", "Zed", "- Jo\n- [forgotten]\r\n\t- Sued.\n"),
        ("## Jo\n## Zed\n- Old.\n- Sued.\n", "a.md:2-3", "## Jo\n## [forgotten]\n- Sued.\n"),
        ("- 周五把数据库迁移到新机房。\n- Tea.\n", "数据库迁移", "- Tea.\n"),
    ],
)
def test_only_the_sentence_goes(agent, note, words, left):
    write_notes(agent.tree, {"a.md": note})
    hilo("forget", words)
    assert agent.tree.read_exact("a.md") == left
    hilo("unforget")
    assert agent.tree.read_exact("a.md") == note


def test_a_short_line_is_forgotten_only_in_its_own_note(agent):
    write_notes(agent.tree, {"a.md": "Status: done\n", "b.md": "Status: done\n"})
    hilo("forget", "a.md:1")
    assert notes_of(agent.tree) == {"a.md": b"", "b.md": b"Status: done\n"}


@pytest.mark.parametrize("fact", ["My ex is Ann.", "I have gout."])
def test_a_short_fact_leaves_the_handover_too(agent, claude, fact):
    night(agent, claude, fact, {"a.md": f"- {fact}\n"}, f"- Order chairs.\n- Tell Bob that {fact}")
    assert hilo("forget", "a.md:1", "--json").json["phrases"] == [fact]
    assert live_handover(agent).text.strip() == "- Order chairs."


def test_a_forgotten_word_leaves_no_maimed_fact_and_the_advice_restores_it(home, set_clock):
    agent = make_agent(home, connection="extractive", semantic=False)
    write_notes(agent.tree, {"a.md": "- The shop uses Postgres.\n"})
    assert "every later message" in hilo("forget", "Postgres").err
    set_clock(clock.now() + timedelta(days=1))
    say(agent, "We decided to move the analytics database to Postgres 17, because it is faster.")
    result = hilo("consolidate", "--json").json
    assert "--requeue" in result["warnings"][0]
    assert "analytics" not in str(notes_of(agent.tree))
    hilo("unforget")
    hilo("undo", result["run"], "--requeue")
    hilo("consolidate")
    assert "analytics database to Postgres 17" in str(notes_of(agent.tree))


def test_the_writer_of_a_handover_is_told_what_was_left_out_and_replaced(agent, run):
    hilo("forget", FACT)
    assert hilo("handover", "write", stdin="\ufeff- Buy desks.\r\n").err == ""
    told = hilo("handover", "write", stdin=f"- Buy lamps. {FACT}").err
    assert "were left out" in told and "replaces an open one (Buy desks.)" in told


def test_another_agent_keeps_it(home, agent, run):
    other = make_agent(home, "other", semantic=False)
    write_notes(other.tree, {"a.md": FACT})
    hilo("forget", FACT, "-a", "scout")
    assert "Fernet" in hilo("search", "VPN", "-a", "other").out
    hilo("unforget", "-a", "other", code=1)


def test_what_a_session_is_shown_or_hands_over(agent, db, run):
    hilo("forget", FACT)
    assert Forgotten.load(db, agent.tree.id).masked(f"Hello. {FACT} Bye.", start=12) == "[forgotten] Bye."
    assert cleared_handover(db, [agent.tree.id], f"- {FACT}\n- Order desks.\n") == "- Order desks.\n"


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["the VPN of the office"], 1, "closest lines are office.md:"),
        (["missing.md"], 1, "no note"),
        (["office.md:40"], 2, "no such lines"),
        (["the"], 2, "no word"),
        ([], 2, "Say what"),
    ],
)
def test_no_match_is_an_error(agent, arguments, code, cause):
    write_notes(agent.tree, {"office.md": f"{REST}- {FACT}\n"})
    assert cause in hilo("forget", *arguments, code=code).err
    assert hilo("forget", "--list", "--json").json["forgotten"] == []
