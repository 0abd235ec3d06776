"""What each page shows and does."""

import pytest

from hilo.actions.runs.consolidate import start
from hilo.home.settings import node_settings
from tests.support.cli import hilo
from tests.support.console_forms import AGENT, form_in, words
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook
from tests.support.mcp_client import tools_of

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


def test_an_empty_home_says_what_to_do_on_every_page(home, console):
    assert "hilo agent add" in console.text("/")
    make_agent(home, semantic=False)
    for path, advice in (
        ("/inbox", "every morning"),
        ("/identity", "No sections yet"),
        (AGENT, "hilo connect claude-code"),
        (f"{AGENT}/runs", "No runs yet"),
        (f"{AGENT}/memory", "hilo remember"),
        (f"{AGENT}/memory/graph", "Nothing is connected"),
        (f"{AGENT}/charts", "each day with a run adds a point"),
    ):
        assert advice in console.text(path)


def test_an_undo_is_refused_if_memory_changed_since_its_preview(agent, console):
    memory = hilo("remember", "Rex is the dog.", "--json").json
    undo = f"{AGENT}/runs/{memory['revision']}/undo"
    asked = console.text(undo)
    assert "Rex is the dog." in asked
    write_notes(agent.tree, {memory["path"]: agent.tree.read(memory["path"]) + "He barks.\n"})
    assert console.confirm(asked, undo).status_code == 409 and "Rex" in agent.tree.read(memory["path"])


def test_identity_is_inherited_overridden_and_never_saved_stale(home, agent, console):
    key, path = fake_api_key(), f"{AGENT}/identity"
    (home.root / "identity/Voice.md").write_bytes(f"\ufeffBe brief.\r\nkey: {key}\r\n".encode())
    opened = console.text(path)
    assert 'class="inherited"' in opened
    hilo("identity", "edit", "voice", stdin=f"Be warm.\nkey: {key}\n")
    stale = console.post(path, data=form_in(opened) | {"text": "Mine."})
    assert stale.status_code == 409 and "Mine." in stale.text and "Be warm." in stale.text
    assert not (agent.tree.root / "identity").exists()

    text = "Be blunt.\r\nkey: [redacted anthropic-key]"
    saved = console.post(path, data=form_in(stale.text) | {"text": text})
    assert 'class="override"' in saved.text
    assert (agent.tree.root / "identity/voice.md").read_text() == f"Be blunt.\nkey: {key}\n"
    assert "Be warm." in (home.root / "identity/Voice.md").read_text() and "Be blunt." in hilo("context").out
    assert console.post(path, data=form_in(saved.text) | {"text": f"{text} and more"}).status_code == 400

    console.confirm(console.text(f"{path}/remove", section="voice"), f"{path}/remove")
    assert "Be warm." in hilo("context").out


def test_the_inbox_shows_reports_and_keeps_targets_secret(home, agent, console):
    assert "nothing needs you" in console.submit("/inbox/send").text
    form = form_in(console.text("/inbox"))
    refused = console.post("/inbox", data=form | {"notify": "nonsense", "daily_tokens": "5"})
    assert refused.status_code == 400
    assert form_in(refused.text) == form | {"notify": "nonsense", "daily_tokens": "5"}
    page = console.post("/inbox", data=form | {"report_schedule": "8:15", "notify": "json://127.0.0.1:9/hush"}).text
    assert "json://…" in page and "hush" not in page
    assert (node_settings(home).report_schedule, len(node_settings(home).notify)) == ("08:15", 1)


def test_charts_come_from_nightly_figures_uses_and_spending(home, console, claude, set_clock):
    agent = make_agent(home, semantic=False)
    set_clock("2027-01-01T03:00Z")
    write_notes(agent.tree, {"people/priya.md": "- Priya does the tax returns.\n"})
    start(agent)
    set_clock("2027-01-03T03:00Z")
    write_notes(agent.tree, {"lessons/a.md": "- 2027-01-02: Ask [[priya]].\n- 2027-01-03: Test first.\n"})
    say(agent, "The shop deploys on Tuesdays.")
    start(agent)
    for session in "ab":
        hook(agent, "prompt", session_id=session, prompt="Who does the tax returns?")
    tools_of(agent)("read", path="people/priya.md")
    page = console.text(f"{AGENT}/charts")
    for shown in (
        "Notes: from 1 to 3",
        "Lessons: from 0 to 2",
        "Links: from 0 to 1",
        "0.50",
        "people/",
        "2027-01-03: 1,100",
    ):
        assert shown in page


def test_the_headline_of_charts_follows_the_notes_between_runs(agent, console):
    write_notes(agent.tree, {"a.md": "- One.\n"})
    start(agent)
    assert "Notes 1 " in words(console.text(f"{AGENT}/charts"))
    write_notes(agent.tree, {"b.md": "- See [[a]].\n", "work/c.md": "- Three.\n"})
    page = words(console.text(f"{AGENT}/charts"))
    assert all(it in page for it in ("Notes 3 ", "Links 1 ", "In no folder 2 work/ 1"))
    (agent.tree.memory / "b.md").unlink()
    assert "Notes 2 " in words(console.text(f"{AGENT}/charts"))


def test_an_identity_form_that_is_refused_for_another_reason_keeps_its_version(agent, console):
    hilo("identity", "edit", "voice", stdin="Be brief.")
    form = form_in(console.text("/identity"))
    hilo("identity", "edit", "voice", stdin="Be warm.")
    refused = console.post("/identity", data=form | {"text": " "})
    assert console.post("/identity", data=form_in(refused.text) | {"text": "Mine."}).status_code == 409
    assert 'value="my/voice"' in console.text("/identity", 400, section="my/voice")
