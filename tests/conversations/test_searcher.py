"""What a search of conversations shows."""

import pytest

from hilo.capture import projects
from hilo.capture.steps.step import Step
from hilo.conversations.searcher import search
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import say, talk

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

CHATTER = [("user", "Rename the helper module."), ("assistant", "Renamed it, and updated its callers.")]


def found(agent, query, **narrowing):
    return [hit.text for hit in search(View(agent), query, **narrowing).hits]


def ran(command, error=None):
    return "tool", Step("command", command, "failed" if error else "ok", errors=(error,) if error else ()).text


def test_a_message_is_found_as_soon_as_it_is_captured(agent):
    say(agent, "The walrus service is slow.")
    hilo("capture")
    assert found(agent, "walrus") == ["The walrus service is slow."]
    (its_id,) = say(agent, "The pelican queue is full.", conversation="c2", at="2026-03-09T23:30:00+00:00")
    hilo("capture")
    (hit,) = search(View(agent), "pelican").hits
    assert (hit.conversation, hit.message_id, hit.role, hit.host) == ("c2", its_id, "user", "jsonl")
    assert (hit.at, hit.citation) == ("2026-03-09T23:30:00+00:00", "message:2")


def test_a_question_comes_with_its_answer_and_not_with_other_talk(agent):
    asked, answer = "Which broker should carry the invoices?", "NATS, because ops already runs it."
    talk(agent, *CHATTER, ("user", asked), ("assistant", answer), *CHATTER)
    assert found(agent, "broker for invoices") == [asked, answer]
    assert found(agent, "NATS") == [asked, answer]


def test_the_closing_reply_is_found_however_long_the_exchange(agent):
    work = [ran(f"./probe --shard {number}") for number in range(120)]
    talk(agent, ("user", "Why is the walrus slow?"), *work, ("assistant", "An index was missing."), *CHATTER)
    assert "An index was missing." in found(agent, "walrus")


def test_an_error_comes_with_what_fixed_it(agent):
    error = ran("make migrate", 'ERROR: relation "ledger_rows" does not exist')
    tries = [ran(f"psql -c 'select {number}'") for number in range(12)]
    talk(agent, ("user", "Ship it."), error, *tries, fix := ran("make schema-load && make migrate"), *CHATTER)
    shown = found(agent, "relation ledger_rows does not exist", limit=5)
    assert shown.index(error[1]) < shown.index(fix[1])


def test_a_problem_comes_with_the_attempt_that_ended_it(agent):
    talk(agent, ("user", "The walrus button forgets its state."), ("assistant", "I cached it."))
    for attempt in ("moved the check earlier", "stored it in a cookie", "removed the signal", "added a poll"):
        talk(agent, ("user", "Still broken."), ("assistant", f"Next I {attempt}."))
    talk(agent, ("user", "That didn't work."), ("assistant", "A stale worker served old code."), *CHATTER)
    shown = found(agent, "walrus button", limit=4)
    assert "A stale worker served old code." in shown
    assert CHATTER[0][1] not in found(agent, "walrus button")


def test_of_a_long_message_the_part_that_matches_is_shown(agent):
    filler = [f"Paragraph {number} is about nothing much, at some length. " * 4 for number in range(200)]
    talk(agent, ("assistant", "\n\n".join([*filler[:150], "The walrus listens on port 5433.", *filler[150:]])))
    (text,) = found(agent, "walrus port")
    assert "The walrus listens on port 5433." in text
    assert "…" in text
    assert len(text) < 4_000


def test_what_is_said_twice_is_shown_once(agent):
    talk(agent, *[("user", "Feed the pelican.")] * 5, conversation="c2")
    assert found(agent, "pelican").count("Feed the pelican.") == 1


def test_a_date_in_the_query_leads_to_that_day(agent, set_clock):
    set_clock("2026-03-12T10:00:00+00:00")
    talk(agent, ("user", "Upgrade the walrus."), conversation="a", at="2026-03-09T09:00:00+00:00")
    talk(agent, ("user", "Restart the walrus."), conversation="b", at="2026-03-11T09:00:00+00:00")
    assert found(agent, "What did I do yesterday?") == ["Restart the walrus."]
    assert found(agent, "the walrus on March 9")[0] == "Upgrade the walrus."
    assert found(agent, "What did I do on March 1?") == []


@pytest.mark.agent(semantic=False, timezone="Asia/Tokyo")
def test_days_are_the_agents_own(agent):
    talk(agent, ("user", "Upgrade the walrus."), at="2026-03-09T20:00:00+00:00")
    assert search(View(agent), "what happened on 2026-03-10").hits[0].at.startswith("2026-03-10T05")
    assert found(agent, "what happened on 2026-03-09") == []


def test_a_favoured_project_comes_first_among_equals(agent, db):
    ids = {name: projects.of_folder(db, f"/srv/code/{name}").id for name in ("shop", "blog")}
    for name, its_id in ids.items():
        talk(agent, ("user", f"Deploy with the {name[::-1]} script."), conversation=name, project=its_id)
    for name, its_id in ids.items():
        hits = search(View(agent), "deploy script", favoured={its_id: 1.15}).hits
        assert [hit.project == name for hit in hits] == [True, False]
        assert [hit.project for hit in search(View(agent), "deploy script", project=its_id).hits] == [name]
    assert hilo("search", "the deploy script in shop", "--json").json["conversations"][0]["project"] == "shop"


def test_with_no_good_match_the_search_says_so(agent):
    talk(agent, ("user", "We chose Preact for the reader, as it is small."), *CHATTER)
    assert found(agent, "recipe for banana bread") == []
    assert search(View(agent), "Preact for the reader").notice is None
    assert "mentions Svelte" in search(View(agent), "Why Preact over Svelte for the reader?").notice
    assert "matches well" in search(View(agent), "is the small reader portable, cheap and sturdy?").notice


def test_a_phrase_alone_needs_its_words_in_a_row(agent):
    talk(agent, ("user", "The key of the host failed its verification."))
    assert found(agent, '"Host key verification failed"') == []
    talk(agent, ("user", "ssh says: Host key verification failed."), conversation="c2")
    assert found(agent, '"host key verification failed"') == ["ssh says: Host key verification failed."]


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("发票每月三号寄出。", "发票"),
        ("Le café est fermé.", "cafe"),
        ("Call loadUserPrefs first.", "user prefs"),
        ("We run PostgreSQL now.", "postgres"),
        ("See OPS-2291.", "ops-2291"),
        ("walrus" + "x" * 9_000 + " walrus", "walrus \udcff"),
    ],
    ids=lambda it: ascii(it[:12]),
)
def test_words_are_matched_as_in_notes(agent, said, query):
    talk(agent, ("user", said))
    assert found(agent, query)


@pytest.mark.parametrize("query", ["???", "the", '""', "* OR (", "2026-13-45", "x " * 8_000], ids=lambda it: it[:9])
def test_a_query_with_nothing_to_find_finds_nothing(agent, query):
    talk(agent, ("user", "Feed a pelican."), ("assistant", " "))
    assert found(agent, query) == []
