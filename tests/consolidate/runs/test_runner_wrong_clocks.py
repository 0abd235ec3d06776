"""A date in the future, from a host's clock or from Hilo's own, holds nothing up."""

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.runs.schedules import wants_start
from tests.support.anthropic_server import Reply, batch_of, failure, faithful_calls, receipt
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.turns import live_handover


def handing_over_the_last_message(request):
    batch = batch_of(request)
    handover = {"conversation_id": "c1", "text": f"## Open\n- {batch.findall('.//message')[-1].text}"}
    return Reply([receipt(batch, handovers=[handover])])


def test_messages_after_one_dated_2062_count(home, claude, set_clock):
    agent, claude.default = make_agent(home, semantic=False), handing_over_the_last_message
    set_clock("2027-01-05T03:00Z")
    say(agent, "First.", at="2062-01-01T10:00:00Z")
    say(agent, "Second.")
    (warning,) = start(agent).warnings
    assert "c1 has a message dated 2062-01-01" in warning and warning in " ".join(hilo("run", "show").out.split())
    assert "Second." in live_handover(agent).text
    assert "2062" not in str([it.get("at") for it in batch_of(claude.requests[0]).iter("message")])

    set_clock("2027-01-06T03:00Z")
    say(agent, "Third.")
    assert start(agent).warnings == []
    assert "Third." in live_handover(agent).text


def test_a_handover_that_an_earlier_release_dated_2062_gives_way(home, claude, db, set_clock):
    agent, claude.default = make_agent(home, semantic=False), handing_over_the_last_message
    set_clock("2027-01-05T03:00Z")
    say(agent, "First.")
    start(agent)
    db.execute("UPDATE messages SET at = '2062-01-01T10:00:00.000+00:00'")
    db.execute("UPDATE handovers SET through = '2062-01-01T10:00:00.000+00:00'")

    set_clock("2027-01-06T03:00Z")
    say(agent, "Second.")
    start(agent)
    assert "Second." in live_handover(agent).text
    assert runs.checkpoint(db, "scout").startswith("2027-01-06")


def test_after_the_clock_is_set_back_the_cap_has_room_and_handovers_change(home, claude, set_clock):
    agent = make_agent(home, semantic=False, daily_tokens=30_000)
    set_clock("2027-02-05T03:00Z")
    say(agent, "First.")
    used = {"input_tokens": 29_000, "output_tokens": 0}
    claude.script = [lambda request: Reply(faithful_calls(batch_of(request)), usage=used)]
    claude.default = handing_over_the_last_message
    assert start(agent).outcome == "saved"

    set_clock("2027-01-05T03:00Z")
    assert hilo("status", "--json").json["agents"][0]["tokens_24h"] == 0
    say(agent, "Second.")
    assert start(agent).outcome == "saved"
    assert "Second." in live_handover(agent).text


def test_a_pause_from_before_the_clock_was_set_back_is_over(home, claude, db, set_clock):
    say(agent := make_agent(home, semantic=False), "First.", at="2027-01-01T00:00:00Z")
    set_clock("2027-02-05T03:00Z")
    claude.script = [failure(429, retry_after="3600")]
    assert start(agent, scheduled=True).outcome == "paused"
    assert not wants_start(db, "scout", None)
    set_clock("2027-01-05T03:00Z")
    assert wants_start(db, "scout", None)
