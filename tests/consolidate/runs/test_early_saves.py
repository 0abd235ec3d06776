"""From a marked prompt to notes, beside the nightly run."""

import json
import threading
from collections import Counter
from datetime import timedelta

import pytest

from hilo import clock
from hilo.actions.conversations.capture import capture
from hilo.actions.runs.consolidate import form, start
from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from hilo.actions.sessions.recall import searcher_for_prompts
from hilo.consolidate.runs.schedules import wants_formation
from hilo.formation import judgement
from tests.support.anthropic_server import Reply, batch_of, failure
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.daemons import eventually
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook, hook_process
from tests.support.turns import live_handover, stubborn

WORTH = "We decided to use Postgres for the shop."
DECIDES = Reply(text='{"save": "workspace", "recall": false}')
IDLE = "Can you run the tests again, please?"


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False, formation=True)


def prompted(agent, text, conversation="c1"):
    hook(agent, "prompt", session_id=conversation, prompt=text)
    return say(agent, text, conversation=conversation, at=clock.now().isoformat())[0]


def read_by(claude):
    return Counter(it.get("id") for request in claude.requests for it in batch_of(request).iter("message"))


def standing():
    return hilo("status", "--json", code=None).json["agents"][0]


def test_formation_and_the_night_cover_each_message_once(agent, claude):
    marked = [prompted(agent, IDLE), prompted(agent, WORTH)]
    unmarked = prompted(agent, IDLE, "c2")
    assert hilo("consolidate", "--marked", "--json").json["outcome"] == "saved"
    assert read_by(claude) == Counter(marked) and standing()["generation"] == 0

    later = prompted(agent, IDLE)
    assert form(agent).outcome == "nothing_new"
    start(agent)
    assert read_by(claude) == Counter([*marked, unmarked, later])
    assert (standing()["generation"], standing()["pending_messages"]) == (1, 0)


def test_a_night_with_nothing_left_still_renews_once(agent, claude):
    prompted(agent, WORTH)
    form(agent)
    assert [start(agent).outcome for _ in range(2)] == ["nothing_new"] * 2
    assert (len(claude.requests), standing()["generation"]) == (1, 1)
    assert "Last formation: Saved" in hilo("report").out


def test_it_is_off_by_default(home, db):
    prompted(make_agent(home, semantic=False), WORTH)
    assert db.execute("SELECT count(*) FROM marks").fetchone()[0] == 0


def test_it_runs_while_a_nightly_run_is_paused(agent, claude):
    old = prompted(agent, IDLE)
    claude.script = [failure(429, retry_after="7200")]
    assert start(agent).outcome == "paused"
    claude.requests.clear()
    new = prompted(agent, WORTH)
    assert form(agent).outcome == "saved" and read_by(claude) == Counter([new])
    assert standing()["run"]["outcome"] == "paused"
    claude.default = stubborn(handovers=[{"conversation_id": "c1", "text": "## Open\n- Both tasks."}])
    assert start(agent).outcome == "saved" and read_by(claude) == Counter([new, old])
    assert "Both tasks" in live_handover(agent).text


def test_it_keeps_to_the_cap_and_the_night_finishes_it(home, claude):
    agent = make_agent(home, semantic=False, formation=True, daily_tokens=100)
    message = prompted(agent, WORTH)
    assert form(agent).outcome == "paused" and claude.requests == []
    assert start(make_agent(home, semantic=False, formation=True)).outcome == "saved"
    assert read_by(claude) == Counter([message]) and standing()["generation"] == 1


def test_a_failed_formation_run_is_told_and_can_be_skipped(agent, claude):
    prompted(agent, WORTH)
    claude.default = Reply(text="No.")
    run = [form(agent, scheduled=True) for _ in range(2)][-1]
    (problem,) = standing()["problems"]
    assert "after 2 attempts" in problem["text"] and f"hilo run skip {run.run}" in problem["text"]
    hilo("run", "skip", run.run)
    assert standing()["problems"] == []


def test_a_formation_run_sets_aside_what_fails_three_times(agent, claude):
    prompted(agent, WORTH)
    claude.default = Reply(text="No.")
    outcomes = [form(agent, scheduled=True).outcome for _ in range(4)]
    assert outcomes == ["failed", "failed", "failed", "nothing_new"]
    assert [problem["kind"] for problem in standing()["problems"]] == ["set_aside"]


def test_a_mark_waits_for_its_prompt_to_reach_the_transcript(agent, claude):
    earlier = say(agent, IDLE)
    hook(agent, "prompt", session_id="c1", prompt=WORTH)
    assert form(agent).outcome == "nothing_new"
    written = say(agent, WORTH, at=clock.now().isoformat())
    form(agent)
    assert read_by(claude) == Counter(earlier + written)


def test_it_comes_due_by_its_setting(agent, claude, db, set_clock):
    set_clock(now := clock.now())
    prompted(agent, IDLE)
    set_clock(now := now + timedelta(hours=1))
    assert not wants_formation(db, "scout", 30)
    prompted(agent, WORTH)
    set_clock(now + timedelta(minutes=29))
    assert not wants_formation(db, "scout", 30) and wants_formation(db, "scout", 10)
    form(agent)
    set_clock(now + timedelta(hours=5))
    assert not wants_formation(db, "scout", 30)


def test_the_daemon_forms_after_a_restart(home, node):
    agent = make_agent(home, semantic=False, formation=True, connection="extractive")
    node.set_clock("2027-01-12T12:00Z", wake=False)
    node.start()
    hook_process("prompt", "--agent", "scout", session_id="c1", prompt=WORTH)
    say(agent, WORTH, at=clock.now().isoformat())
    eventually(lambda: node.query("SELECT 1 FROM marks"))
    node.stop()
    node.set_clock("2027-01-12T12:31Z", wake=False)
    node.start()
    eventually(lambda: node.query("SELECT 1 FROM runs WHERE kind = 'formation' AND state = 'saved'"))
    assert "Postgres" in agent.tree.read("decisions.md") and node.agent().generation == 0


def test_a_prompt_that_needs_no_recall_gets_no_menu(agent):
    write_notes(agent.tree, {"a.md": "- Thanks, that looks great, is what Robin says.\n"})
    assert hook(agent, "prompt", prompt="Thanks, that looks great!") == ""
    assert "Robin" in hook(agent, "prompt", prompt="What does Robin say about what looks great?")


class TestWithADecisionModel:
    @pytest.fixture
    def agent(self, home, claude):
        return make_agent(home, semantic=False, formation=True, decision_model="small-model")

    def ask(self, agent, prompt):
        replies, helpers = [], Helpers(searcher_for_prompts, capture, asks_model=True)
        given = json.dumps({"session_id": "c1", "prompt": prompt}).encode()
        hooks.answer(agent.home, ["prompt"], given, helpers, replies.append)
        return replies[0]

    def test_the_hook_does_not_wait_for_a_slow_one_whose_answer_still_counts(self, agent, claude, db):
        released = threading.Event()
        claude.default = lambda request: released.wait(60) and DECIDES
        write_notes(agent.tree, {"a.md": "- The kiosk printer jams.\n"})
        assert "jams" in self.ask(agent, "Why does the kiosk printer stop?")
        released.set()
        assert eventually(lambda: db.execute("SELECT scope FROM marks").fetchone())[0] == "workspace"
        assert len(claude.requests) == 1

    def test_an_answer_in_time_decides_recall(self, agent, claude, monkeypatch):
        monkeypatch.setattr(judgement, "HOOK_WAITS_SECONDS", 60)
        claude.default = DECIDES
        write_notes(agent.tree, {"a.md": "- The kiosk printer jams.\n"})
        assert self.ask(agent, "Why does the kiosk printer stop?") == ""

    def test_rules_stand_in_for_a_failing_one_and_the_owner_is_told(self, agent, claude, db, monkeypatch):
        monkeypatch.setattr(judgement, "HOOK_WAITS_SECONDS", 60)
        claude.default = failure(401)
        for _ in range(3):
            self.ask(agent, WORTH)
        assert db.execute("SELECT count(*) FROM marks").fetchone()[0] == 3
        assert "decision model failed 3 times" in standing()["problems"][0]["text"]
        self.ask(agent, "<task-notification>done</task-notification>")
        assert len(claude.requests) == 3

    def test_setting_one_says_what_leaves_the_machine(self, agent):
        assert "ANTHROPIC_API_KEY" in hilo("agent", "set", "scout", "decision_model=other").err
