"""Status, the report and alerts."""

import shutil

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.health import delivery, inbox, outbox
from hilo.actions.runs.consolidate import start
from tests.support.anthropic_server import failure
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches, transcript_of
from tests.support.homes import make_agent
from tests.support.loopback import Loopback, Response
from tests.support.turns import take_turn, write


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False)


@pytest.fixture
def alerts(home, db):
    def so_far():
        inbox.post_alerts(home, db)
        return [entry.body for entry in reversed(inbox.entries(home, 100))]

    return so_far


def test_warnings_are_shown_apart_and_never_alert_even_when_paused(home, agent, claude, alerts):
    take_turn(agent, claude, write("a.md", "- Unclaimed.\n"), notes=["a.md"])
    hilo("agent", "set", "scout", "paused=true")
    text = hilo("report").out
    for line in (
        "Last run: Saved with warnings; 1 of 1 batch verified",
        "Warning: a.md was changed with no claim.",
        "Backlog: none",
        "Last capture: ",
        "Index: not built",
        "Renewal: queued (generation 1)",
        "Schedule: paused",
        "Last 24 hours: 1,100 tokens",
        "Next: hilo run show -a scout",
    ):
        assert f"\n  {line}" in text
    assert "Saved with warnings" in hilo("status").out
    assert alerts() == []


def test_a_failure_alerts_once_until_it_changes_or_clears(agent, claude, alerts):
    say(agent, "A fact.")
    claude.script = [failure(401), failure(401), failure(402)]
    counts = []
    for _ in range(3):
        start(agent)
        counts.append(len(alerts()))
        assert hilo("status", "--json", code=1).json["agents"][0]["next_command"] == "hilo consolidate -a scout"
    assert counts == [1, 1, 2]
    assert "scout needs you" in hilo("report").out

    start(agent)
    hilo("status")
    assert len(alerts()) == 2
    say(agent, "Another fact.")
    claude.script = [failure(402)]
    start(agent)
    assert len(alerts()) == 3


def test_an_outage_alerts_only_when_it_lasts(agent, claude, alerts, set_clock):
    claude.default = failure(503, retry_after="600")
    set_clock("2027-01-05T03:00Z")
    say(agent, "A fact.")
    start(agent)
    assert alerts() == []
    set_clock("2027-01-05T16:00Z")
    start(agent)
    assert "unavailable" in alerts()[0]


def test_a_backlog_alerts_once_after_growing_for_three_days(home, agent, alerts, set_clock):
    counts = []
    for day in range(1, 7):
        set_clock(f"2027-01-0{day}T12:00Z")
        say(agent, f"Fact {day}.")
        capture(agent)
        counts.append(len(alerts()))
    assert counts == [0, 0, 0, 1, 1, 1]
    assert "waited 5 days" in hilo("status", code=1).out


def test_a_backlog_that_shrinks_does_not_alert(home, claude, alerts, set_clock):
    agent = make_agent(home, batch_chars=600, batch_limit=1)
    set_clock("2027-01-01T00:00Z")
    say_batches(agent, 9)
    for day in range(1, 7):
        set_clock(f"2027-01-0{day}T12:00Z")
        assert start(agent).pending_messages
    assert alerts() == []


def test_a_source_that_has_gone_needs_the_owner(agent, alerts):
    shutil.rmtree(transcript_of(agent).parent)
    assert "is missing" in hilo("status", code=1).out
    assert "is missing" in alerts()[0]


def test_broken_settings_hide_no_other_agent(home, agent, alerts):
    make_agent(home, "other")
    home.agent_file("scout").write_text("paused: perhaps")
    other, scout = hilo("status", "--json", code=1).json["agents"]
    assert (other["problems"], scout["index"], scout["problems"][0]["kind"]) == ([], None, "settings")
    assert hilo("report").out.split("\n")[2] == "scout"
    assert "paused is wrong" in alerts()[0]
    hilo("status", "-a", "other")


def test_a_failed_delivery_is_shown_and_sent_again_to_that_target_alone(home, agent, db, set_clock):
    answers = [Response({}, 500)]
    with Loopback() as good, Loopback(lambda _: answers.pop() if answers else Response({})) as flaky:
        hilo("key", "set", "PHONE", stdin=flaky.url.replace("http", "json") + "/a-token")
        hilo("config", "set", f"notify={good.url.replace('http', 'json')} PHONE")
        set_clock("2027-01-05T07:00Z")
        assert "Target 2 of `notify` (json)" in hilo("report", "--send", code=1).err
        shown = hilo("status", code=1).out
        assert "Target 2" in shown and "a-token" not in shown
        assert not outbox.is_due(db)
        set_clock("2027-01-05T07:20Z")
        assert outbox.is_due(db)
        assert delivery.deliver(home) == (1, [])
    assert (len(good.requests), len(flaky.requests)) == (1, 2)
    hilo("status")
