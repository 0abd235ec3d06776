"""What each page shows and does."""

import re

import pytest

from hilo.actions.runs.consolidate import start
from hilo.home.settings import agent_settings, node_settings
from hilo.web.console.prose import as_html
from tests.support.anthropic_server import Reply, faithful
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.daemons import eventually
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook
from tests.support.mcp_client import tools_of

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

AGENT = "/agents/scout"


def form_in(page):
    """What a browser would send, with nothing changed."""
    inputs = re.findall(r'<input type="(\w+)"[^>]*? name="([^"]+)" value="([^"]*)"([^>]*)>', page)
    return {name: value for kind, name, value, rest in inputs if kind != "checkbox" or " checked" in rest}


def finished(console):
    return eventually(lambda: (it := console.get(f"{AGENT}/working")).url.path == AGENT and it.text)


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
        (f"{AGENT}/charts", "Each night adds a point"),
    ):
        assert advice in console.text(path)


def test_saving_changes_only_what_was_changed_and_a_wrong_value_is_kept_for_mending(home, agent, console):
    form = form_in(console.text(AGENT))
    hilo("agent", "set", "scout", "schedule=04:30")
    refused = console.post(AGENT, data=form | {"timezone": "Mars/Base", "batch_limit": "3"})
    assert refused.status_code == 400 and "zone name" in refused.text and form_in(refused.text)["batch_limit"] == "3"
    del form["renewal"]
    assert "batch limit, renew sessions" in console.post(AGENT, data=form | {"batch_limit": "3"}).text
    saved = agent_settings(home, "scout")
    assert (saved.schedule, saved.batch_limit, saved.renewal, saved.timezone) == ("04:30", 3, False, "UTC")


def test_bulk_edit_touches_only_the_selected_agents_and_fields(home, console):
    names = [make_agent(home, name).name for name in ("a", "b", "c")]
    before = {name: home.agent_file(name).read_text() for name in names}
    assert "Edit 2 agents" in console.text("/bulk", selected=["a", "c"])
    assert console.submit("/bulk", selected=["a", "c"], change="batch_limit", batch_limit="0").status_code == 400
    console.submit(
        "/bulk", selected=["a", "c"], change="batch_limit", batch_limit="2", schedule="09:00", renewal="false"
    )
    changed = {name: text.replace("batch_limit: 8", "batch_limit: 2") for name, text in before.items()}
    assert {name: home.agent_file(name).read_text() for name in names} == changed | {"b": before["b"]}


def test_semantic_memory_says_what_leaves_the_machine_before_it_is_on(home, console):
    make_agent(home, semantic=False, embedder="openai", embedder_url="https://embed.example/v1")
    page = console.text(AGENT)
    assert "will be sent to https://embed.example/v1" in page
    asked = console.post(AGENT, data=form_in(page) | {"semantic": "true"}).text
    assert "embed.example" in asked and not agent_settings(home, "scout").semantic
    console.confirm(asked, AGENT)
    assert agent_settings(home, "scout").semantic


def test_an_operation_names_who_pays_and_starts_only_as_confirmed(home, console, claude):
    say(make_agent(home, semantic=False), "The shop deploys on Tuesdays.")
    asked = console.text(f"{AGENT}/do/consolidate")
    assert "paid by the account of the key in ANTHROPIC_API_KEY" in asked
    hilo("agent", "set", "scout", "model=claude-opus-5-6")
    assert console.confirm(asked, f"{AGENT}/do/consolidate").status_code == 409 and claude.requests == []

    claude.default = Reply(text="No.")
    console.confirm(console.text(f"{AGENT}/do/consolidate"), f"{AGENT}/do/consolidate")
    assert "no receipt" in finished(console) and "needs you" in console.text("/")

    claude.default = faithful
    asked = console.text(f"{AGENT}/do/rebuild")
    assert "ANTHROPIC_API_KEY" in asked
    console.confirm(asked, f"{AGENT}/do/rebuild")
    assert "Saved: 1 of 1" in finished(console)
    assert "no failed or paused run" in console.text(f"{AGENT}/do/rebuild", 409)
    console.confirm(console.text(f"{AGENT}/do/index"), f"{AGENT}/do/index")
    assert "Indexed 1 passage" in finished(console)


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
    assert console.post("/inbox", data=form | {"notify": "nonsense"}).status_code == 400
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


def test_a_wiki_link_leads_to_its_note(tree):
    write_notes(tree, {"work/tax year.md": "- Due in June.\n"})
    html = as_html(tree, "a.md", "[[tax year#due|<b>tax</b>]], [[absent]] and `[[tax year]]`", lambda it: f"/{it}")
    assert html.startswith('<p><a href="/work/tax year.md">&lt;b&gt;tax&lt;/b&gt;</a>, <a>absent</a> and')
    assert "<code>[[tax year]]</code>" in html
