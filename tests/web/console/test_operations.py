"""Paid work started from the console, against the loopback model: confirmation, progress, failure and recovery."""

import re
import threading

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate.runs import schedules
from hilo.home import keys
from tests.support.anthropic_server import Reply, failure, faithful, refusal
from tests.support.cli import hilo
from tests.support.console_forms import AGENT, address_of, finished, follow, form_in, send, words
from tests.support.conversations import say, say_batches, transcript_of
from tests.support.daemons import eventually
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes
from tests.support.turns import delete, distinct_lines, notes_of, stubborn

pytestmark = pytest.mark.agent(semantic=False, batch_chars=600)

CONSOLIDATE = f"{AGENT}/do/consolidate"


@pytest.fixture
def held(claude):
    """The model answers a batch each time that this is released."""
    turns = threading.Semaphore(0)
    claude.default = lambda request: turns.acquire(timeout=60) and faithful(request)
    yield turns
    turns.release(10)


def page_with(console, path, text):
    return eventually(lambda: text in words(page := console.text(path)) and page)


def test_a_run_with_no_key_is_mended_without_leaving_the_console(home, agent, console, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    say(agent, "The shop deploys on Tuesdays.")
    asked = console.text(CONSOLIDATE)
    assert "paid by the account of the key in ANTHROPIC_API_KEY" in asked and "so a run would fail" in asked
    send(console, asked)
    assert "Failed: 0 of 1" in finished(console)

    fleet = console.text("/")
    assert "1 needs you" in words(fleet) and "There is no API key" in fleet
    run = follow(console, fleet, "Open the run to mend it")
    assert "There is no API key" in run and {"connection", "model"} <= form_in(run).keys()
    key_form = follow(console, run, "Store a key")
    refused = send(console, key_form, secret="hush\x07")
    assert refused.status_code == 400 and "hush" not in refused.text
    asked = send(console, key_form, secret="dummy-stored").text
    assert "is unfinished, and goes on" in asked and "would fail" not in asked and "dummy-stored" not in asked
    send(console, asked)
    assert "Saved: 1 of 1" in finished(console) and "Nothing needs you" in console.text("/")
    assert keys.stored_key(home, "ANTHROPIC_API_KEY") == "dummy-stored" and "dummy-stored" in str(
        claude.requests[0].headers
    )


def test_a_failed_run_goes_on_with_the_model_chosen_on_its_page(agent, console, claude):
    say_batches(agent, 2)
    claude.script = [faithful, failure(404, "model: claude-sonnet-5-6", "not_found_error")]
    send(console, console.text(CONSOLIDATE))
    run = follow(console, finished(console), "See the run")
    asked = send(console, send(console, run, model="claude-opus-5-6").text).text
    assert "1 message in 1 batch, by claude-opus-5-6" in asked
    send(console, asked)
    assert "Saved: 2 of 2" in finished(console)
    assert [it.body["model"] for it in claude.requests] == ["claude-sonnet-5-6"] * 2 + ["claude-opus-5-6"]


def test_nothing_starts_but_what_was_confirmed(agent, console, claude):
    say_batches(agent, 1)
    asked = console.text(CONSOLIDATE)
    hilo("agent", "set", "scout", "model=claude-opus-5-6")
    again = send(console, asked)
    assert again.status_code == 409 and "by claude-opus-5-6" in again.text
    say_batches(agent, 2)
    again = send(console, again.text)
    assert again.status_code == 409 and "more paid work" in again.text and claude.requests == []


def test_the_confirmation_counts_only_what_this_run_takes(home, console, claude):
    agent = make_agent(home, semantic=False, batch_chars=600, batch_limit=2)
    assert "Nothing new to consolidate" in (idle := console.text(CONSOLIDATE)) and "paid" not in idle
    say_batches(agent, 5)
    asked = console.text(CONSOLIDATE)
    assert "2 messages in 2 batches" in asked and "3 messages will stay pending" in asked
    send(console, asked)
    assert "Saved: 2 of 2" in finished(console) and len(claude.requests) == 2


def test_a_rebuild_states_all_that_it_will_pay_for(agent, console, claude):
    say_batches(agent, 2)
    claude.script = [faithful, failure(401, "invalid x-api-key", "authentication_error")]
    start(agent)
    for name in ("later", "latest"):
        say(agent, f"The {name} one. " + "It has details. " * 18, conversation=name)
    asked = console.text(f"{AGENT}/do/rebuild")
    for said in (words(asked), hilo("run", "rebuild", terminal=True, stdin="n\n", code=None).err):
        assert "1 verified batch, paid for again" in said and "4 messages in 4 batches" in said
        assert re.search(r"About [\d,]+ tokens, roughly \$\S+, paid by the account", said)
    assert hilo("run", "show", "--json").json["outcome"] == "failed"
    claude.requests.clear()
    send(console, asked)
    assert "4 of 4 batches verified" in finished(console) and len(claude.requests) == 4
    assert "no failed or paused run" in console.text(f"{AGENT}/do/rebuild", 409)


def test_a_remote_embedders_work_is_stated_wherever_it_would_be_done(home, console):
    with EmbeddingServer() as server:
        agent = make_agent(home, connection="extractive", conversation_search=False, **server.settings)
        write_notes(agent.tree, {"a.md": "- The kiosk is red.\n- The van is blue.\n", "b.md": "- Rex is the dog.\n"})
        assert "Waiting for that already: 3 passages" in console.text(CONSOLIDATE)
        asked = console.text(f"{AGENT}/do/index")
        assert "To embed now: 3 passages" in asked and "OPENAI_API_KEY pays" in asked and "Nobody pays" not in asked
        send(console, asked)
        assert "3 newly embedded" in finished(console) and len(server.texts) == 3
        assert "To embed now: nothing" in console.text(f"{AGENT}/do/index")
        write_notes(agent.tree, {"a.md": "- The kiosk is red.\n- The van is green.\n"})
        assert "To embed now: 1 passage," in console.text(f"{AGENT}/do/index")
        hilo("agent", "set", "scout", "embedder_model=text-embedding-3-large", "--yes")
        assert "To embed now: 3 passages" in console.text(f"{AGENT}/do/index")


def test_a_run_shows_its_warnings_and_its_batches_and_can_be_stopped(agent, console, claude, held):
    say_batches(agent, 3)
    with transcript_of(agent).open("a") as stream:
        stream.write("not json\n")
    first, asked = (console.text(CONSOLIDATE) for _ in range(2))
    assert "said.jsonl" in first and "said.jsonl" in asked
    send(console, asked)
    held.release()
    working = page_with(console, f"{AGENT}/working", "1 of 3 batches done")
    assert "Batch 1 Verified Done. Batch 2 Working Batch 3 Pending" in words(working) and "said.jsonl" in working
    assert console.get(CONSOLIDATE).url.path == f"{AGENT}/working"
    eventually(lambda: len(claude.requests) == 2)
    assert "Stopping after the batch in hand" in send(console, working).text
    held.release()
    ended = finished(console)
    assert "Stopped: 2 of 3" in ended and "said.jsonl" in ended and len(claude.requests) == 2

    held.release()
    send(console, follow(console, follow(console, ended, "See the run"), "Continue"))
    assert "Saved: 3 of 3" in finished(console) and len(claude.requests) == 3


def test_a_scheduled_run_that_is_stopped_is_not_resumed_at_once(agent, console, claude, held, db):
    say_batches(agent, 2)
    claude.script = [failure(401, "invalid x-api-key", "authentication_error")]
    start(agent, scheduled=True)
    claude.requests.clear()
    (job := threading.Thread(target=start, args=(agent,), kwargs={"scheduled": True})).start()
    eventually(lambda: claude.requests)
    assert "The daemon is working on this" in follow(console, console.text(AGENT), "Follow or stop it")
    assert "Working" in words(console.text(f"{AGENT}/runs")) and "Working" in hilo("run", "list").out
    assert "Nothing needs you" in console.text("/") and "failed at batch" not in words(console.text(AGENT))
    hilo("run", "stop")
    held.release()
    job.join()
    assert len(claude.requests) == 1 and not schedules.wants_start(db, "scout", None)
    assert "Nothing is at work" in hilo("run", "stop", code=1).err


def test_an_outcome_is_shown_once_and_not_when_it_has_stopped_being_true(agent, console, claude):
    say_batches(agent, 1)
    claude.script = [failure(401, "invalid x-api-key", "authentication_error")]
    console.follow_redirects = False
    send(console, console.text(CONSOLIDATE))
    eventually(lambda: console.get(f"{AGENT}/working").is_redirect)
    hilo("consolidate")
    assert "Failed" not in console.text(AGENT)

    console.follow_redirects = True
    send(console, console.text(CONSOLIDATE))
    assert "Nothing new" in finished(console) and "Nothing new" not in console.text(AGENT)


def test_a_paused_run_is_named_on_the_fleet_page_with_its_cause(home, console, claude):
    say_batches(make_agent(home, semantic=False, daily_tokens=10), 1)
    assert "Only 10 are left of today" in console.text(CONSOLIDATE)
    hilo("consolidate", code=3)
    fleet = console.text("/")
    assert "Nothing needs you" not in fleet and "The daily cap of scout is 10 tokens" in fleet
    send(console, send(console, follow(console, fleet, "Open the run to mend it"), daily_tokens="900000").text)
    assert "Saved: 1 of 1" in finished(console)


def test_a_batch_that_loses_lines_can_be_accepted_or_skipped(agent, console, claude):
    write_notes(agent.tree, {"a.md": distinct_lines("a", 12), "b.md": distinct_lines("b", 12)})
    say_batches(agent, 2)
    claude.default = stubborn(delete("a.md"))
    run = f"{AGENT}/runs/{start(agent).run}"
    asked = follow(console, console.text(run), "Accept the batch")
    assert "a11a" in asked and send(console, asked, seen="another").status_code == 409
    assert "Accepted" in send(console, asked).text and list(notes_of(agent.tree)) == ["b.md"]
    claude.default = Reply(text="No.")
    start(agent)
    send(console, follow(console, console.text(run), "Skip the batch"))
    assert "Saved with warnings: 1 of 2" in finished(console)


def test_a_conversation_that_was_set_aside_can_be_queued_or_done_without(agent, console, claude):
    say(agent, "The shop deploys on Tuesdays.", conversation="<b>one</b>")
    claude.default = refusal()
    start(agent)
    assert address_of(console.text("/"), "Decide") == f"{AGENT}#set-aside"
    page = console.text(AGENT)
    assert "<b>one" not in page and "declined" in page
    assert "Queued 1 message" in send(console, page[: page.index("Queue it again")]).text
    start(agent)
    assert "Dismissed 1 message" in send(console, follow(console, console.text(AGENT), "Do without it")).text
    assert "Nothing needs you" in console.text("/")
