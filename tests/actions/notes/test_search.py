"""One search over notes and conversations, through each entry point."""

from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

import hilo as api
from hilo.actions.notes.search import search
from hilo.errors import HiloError
from hilo.memory.view import View
from hilo.node.daemon import Daemon
from hilo.node.server import serving
from hilo.search.budget import DEFAULT_CHARS
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes
from tests.support.mcp_client import tools_of
from tests.support.web import console_of

pytestmark = pytest.mark.agent(semantic=False)

NOTES = {
    "projects/web/facts.md": "- 2026-03-01: Retries use a backoff of 2 seconds.",
    "projects/api/facts.md": "- 2026-03-05: Retries use a backoff of 9 seconds.",
    "habits.md": "- Retries annoy me on the phone.",
}


@pytest.fixture
def filled(agent, work_in):
    write_notes(agent.tree, NOTES)
    said = {
        "web": ("2026-03-01T10:00:00Z", "Why do <b>retries</b> need a backoff in old browsers?"),
        "api": ("2026-03-05T23:30:00Z", "Our servers drop <b>retries</b> that have no backoff."),
    }
    for name, (at, text) in said.items():
        say(agent, text, conversation=name, at=at, workspace=str(Path.home() / name))
    hilo("capture")
    work_in("web")
    return agent


def projects_in(found):
    return [it["project"] for it in found["hits"]], sorted(it["project"] for it in found["conversations"])


def searched(*arguments):
    return projects_in(hilo("search", *arguments, "--json").json)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], (["web", "api", None], ["api", "web"])),
        (["--project", "api"], (["api"], ["api"])),
        (["--project", "."], (["web"], ["web"])),
        (["--project", "general"], ([None], [])),
        (["--scope", "knowledge"], (["web", "api", None], [])),
        (["--scope", "Conversations"], ([], ["api", "web"])),
        (["--since", "2026-03-02"], (["api"], ["api"])),
        (["--until", "2026-03-04"], (["web"], ["web"])),
        (["--since", "2026-03-05", "--until", "2026-03-05"], (["api"], ["api"])),
    ],
)
def test_flags_narrow_both_lists(filled, flags, expected):
    assert searched("retries backoff", *flags) == expected


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("How did we do the backoff in the other repo?", "api"),
        ("What backoff did we use in api?", "api"),
        ("What backoff do we use here?", "web"),
    ],
)
def test_the_query_can_point_away_from_the_current_project(filled, query, first):
    assert searched(query)[0][0] == first


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--project", "apii"], "Did you mean api?"),
        (["--since", "soon"], "'soon' as a time for since"),
        (["--until", "2026-02-31"], "as a time for until"),
        (["--since", "2026-03-05", "--until", "2026-03-01"], "No time lies between"),
        (["--scope", "talk"], "history or conversations"),
        (["--scope", "conversations", "--limit", "0"], "out of range"),
    ],
)
def test_bad_arguments_are_named(work_in, flags, said):
    assert said in hilo("search", "retries", *flags, code=2).err


def test_every_entry_point_labels_both_lists(filled):
    printed = hilo("search", "backoff").out
    assert printed.startswith("projects/web/facts.md:1 · project web") and "2026-03-05 · api" in printed
    told = tools_of(filled)("search", query="backoff", project="api", since="2026-03-05")
    assert projects_in(told.structured_content) == (["api"], ["api"])
    assert all(it in told.content[0].text for it in ("project api", "history", "message:", "&lt;b>"))
    with api.open() as memory:
        found = memory.search("backoff", until=date(2026, 3, 1))
    assert [it.project for it in (*found.hits, *found.conversations)] == ["web", "web"]
    with console_of(filled.home) as console:
        page = console.text("/agents/scout/memory", q="backoff", project="api")
        assert page.count(">api</a>") == 2 and ">web</a>" not in page and "<b>" not in page
        assert "habits.md" not in console.text("/agents/scout/memory", project="api")


def test_an_agents_text_and_json_keep_to_one_budget(filled):
    write_notes(filled.tree, {"many.md": "".join(f"- Backoff {it} {'is long ' * 20}\n" for it in range(60))})
    for number in range(30):
        say(filled, f"The backoff {number} {'was short ' * 20}", conversation=str(number))
    hilo("capture")
    told = tools_of(filled)("search", query="backoff")
    text, data = told.content[0].text, told.structured_content
    assert len(text) <= DEFAULT_CHARS and data["hits"] and data["conversations"]
    assert (len(data["hits"]), len(data["conversations"])) == (text.count(".md:"), text.count("message:"))


def test_the_setting_leaves_only_notes(filled):
    make_agent(filled.home, semantic=False, conversation_search=False)
    assert searched("backoff") == (["web", "api"], [])
    assert "conversation_search" in hilo("search", "backoff", "--scope", "conversations").err


def test_the_daemon_is_told_who_asks_and_from_where(filled, work_in):
    asked = []
    with closing(Daemon(filled.home)) as daemon:
        with serving(filled.home, {"find": lambda **it: asked.append(it) or daemon.find(**it)}, None, None):
            work_in("api")
            assert searched("backoff") == (["api", "web"], ["api", "web"])
            assert searched("backoff", "--project", "../web", "--until", "yesterday") == (["web"], ["web"])
            assert search(replace(View(filled), hears="none"), "backoff").conversations == []
        assert len(asked) == 3
        assert daemon.search("scout", "backoff", "all", 10)["conversations"] == []


def test_an_excerpt_cannot_forge_a_tag_in_the_json_that_a_model_reads(filled):
    said = tools_of(filled)("search", query="browsers").structured_content["conversations"]
    assert said[0]["text"].startswith("Why do &lt;b>retries&lt;/b>")


def test_a_visitor_is_not_told_the_names_of_the_owners_projects(filled):
    (Path.home() / "takeover").mkdir()
    say(filled, "Buy the rival.", workspace=str(Path.home() / "takeover"))
    hilo("capture")
    for user, is_told in ((None, True), (lambda: "visitor", False)):
        with api.open(agent="scout", user=user) as memory:
            for ask in (memory.search, memory.recall, memory.context):
                with pytest.raises(HiloError) as refused:
                    ask("rival", project="takeov")
                assert ("takeover" in str(refused.value)) == is_told


def test_a_phrase_that_only_a_conversation_has_needs_no_second_try(filled):
    assert "Without quotes" in hilo("search", '"in new browsers"').err
    found = hilo("search", '"in old browsers"')
    assert "in old browsers" in found.out and "Without quotes" not in found.err


def test_a_time_at_the_edge_of_the_calendar_finds_nothing(filled):
    assert searched("retries", "--until", "0001-01-01T00:00:00") == ([], [])
