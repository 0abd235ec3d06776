"""Who is refused, and what a note or a transcript cannot do to a page."""

import re

import pytest

from hilo.web.console.visit import MAX_FORM_BYTES
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes
from tests.support.web import Visitor

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">'


def test_no_token_a_foreign_host_and_a_foreign_origin_are_refused(agent, console):
    with Visitor(console.access) as stranger:
        for path in ("/", "/agents/scout/memory", "/static/base.css", "/?token=wrong", "/?token=", "/nowhere"):
            assert stranger.get(path).status_code == 401
        assert stranger.get("/", headers={"Authorization": f"Bearer {console.access.token}"}).status_code == 200
        assert stranger.submit("/agents/scout", batch_limit="2").status_code == 401
    for header in (
        {"Host": f"rebound.example:{console.access.port}"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert console.get("/", headers=header).status_code == 403


def test_the_browsers_ticket_works_once_and_leaves_the_address(console):
    address = console.access.url(console.access.ticket)
    with Visitor(console.access) as first, Visitor(console.access) as second:
        opened = first.get(address)
        assert (opened.status_code, opened.url.query) == (200, b"")
        assert "HttpOnly" in opened.history[0].headers["set-cookie"]
        assert second.get(address).status_code == 401


@pytest.mark.parametrize("csrf", [{}, {"csrf": "wrong"}])
def test_a_form_needs_its_csrf_token(agent, console, csrf):
    before = agent.home.agent_file("scout").read_text()
    assert (
        console.post(
            "/bulk", data={"selected": "scout", "change": "batch_limit", "batch_limit": "2"} | csrf
        ).status_code
        == 403
    )
    assert agent.home.agent_file("scout").read_text() == before
    assert console.submit("/identity", section="voice", text="x" * MAX_FORM_BYTES).status_code == 413


def test_nothing_outside_an_agents_trees_can_be_opened(home, agent, console):
    (agent.tree.root / "outside.md").write_text("private")
    (agent.tree.memory / "link.md").symlink_to(agent.tree.root / "outside.md")
    write_notes(make_agent(home, "pilot").tree, {"a.md": "private"})
    for query in ({"path": "../outside.md"}, {"path": "link.md"}, {"path": "a.md", "tree": "agents/pilot"}):
        response = console.get("/agents/scout/memory/note", params=query)
        assert response.status_code >= 400 and "private" not in response.text
    assert "cannot be a section" in console.text("/identity", 400, section="../config")
    assert "no agent named" in console.text("/agents/ghost", 404)


def test_markup_stays_text_and_credentials_stay_masked_on_every_page(agent, console):
    key = fake_api_key()
    say(agent, f"We decided to use kiosk {MARKUP} everywhere.")
    run = hilo("consolidate", "--json").json["run"]
    links = "[a](javascript:alert(3)) ![b](http://tracker.example/b.png) [c](//other.example) [d](decisions.md)"
    write_notes(agent.tree, {'x"><b>.md': f"# kiosk {MARKUP}\n\n{links}\n\nkey: {key}\n"})
    hilo("identity", "edit", "voice", stdin=f"</textarea>{MARKUP} {key}")
    note = {"path": 'x"><b>.md'}
    pages = [
        console.text(f"/agents/scout/{path}", **query)
        for path, query in (
            ("memory", {}),
            ("memory", {"q": f"kiosk {MARKUP}"}),
            ("memory/note", note),
            ("memory/note", note | {"lines": "1"}),
            ("memory/note", {"path": "decisions.md", "lines": "7"}),
            ("memory/graph", note),
            (f"runs/{run}", {}),
            (f"runs/{run}/undo", {}),
            ("identity", {}),
        )
    ]
    for page in pages:
        assert "&lt;script&gt;" in page and key not in page
        assert not re.search(r'<script|<img src=x|<b>|href="(javascript|//)|src="http', page)
    assert 'href="/agents/scout/memory/note?tree=agents%2Fscout&amp;path=decisions.md">d<' in pages[2]
    assert "default-src 'none'" in console.get("/").headers["content-security-policy"]
