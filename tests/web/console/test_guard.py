"""Who is refused, and what a note or a transcript cannot do to a page."""

import re
from html import unescape
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

import pytest

from hilo.web.console.app import OF_MEMORY, ROUTES
from hilo.web.console.visit import MAX_FORM_BYTES
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes
from tests.support.turns import notes_of
from tests.support.web import Visitor
from tests.support.work_sessions import asked, failed, replied, work_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">'


def address_of(route):
    return re.sub(r"\{\w+\}", "scout", route.path)


def test_every_route_refuses_no_token_a_foreign_host_a_foreign_origin_and_a_form_without_its_token(agent, console):
    foreign = (
        {"Host": f"rebound.example:{console.access.port}"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
    )
    with Visitor(console.access) as stranger:
        for path in ("/static/base.css", "/?token=wrong", "/?token=", "/nowhere"):
            assert stranger.get(path).status_code == 401
        assert stranger.get("/", headers={"Authorization": f"Bearer {console.access.token}"}).status_code == 200
        for route in ROUTES:
            path, method = address_of(route), "POST" if "POST" in route.methods else "GET"
            assert route.methods <= {"GET", "HEAD", "POST"}
            assert (stranger.get(path).status_code, stranger.submit(path).status_code) == (401, 401), path
            for header in foreign:
                refused = console.request(method, path, headers=header, data={"csrf": console.access.csrf})
                assert refused.status_code == 403, path
            # The token counts only in the form, since an address can be sent from anywhere.
            unsigned = console.post(path, params={"csrf": console.access.csrf}, data={"csrf": "wrong"})
            assert unsigned.status_code == (403 if method == "POST" else 405), path
            assert "default-src 'none'" in unsigned.headers["content-security-policy"]
            assert unsigned.headers["cache-control"] == "no-store"


def test_every_route_answers_nonsense_with_a_reason(agent, console):
    names = "tree path lines key folder project page at id message after until conversation how finding open q scope"
    write_notes(agent.tree, {"a.md": "- One.\n"})
    for route in ROUTES:
        for given in (dict.fromkeys(names.split(), "\0²../" + MARKUP), {"path": "a.md", "lines": "1", "id": "9" * 30}):
            path = address_of(route)
            answers = console.get(path, params=given), console.post(path, data=given | {"csrf": console.access.csrf})
            assert all(it.status_code < 500 and "<script" not in it.text for it in answers), path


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


def crawled(console, starts):
    """One page for each kind of address that links lead to, by its route and the names in its query."""
    pages, waiting = {}, list(starts)
    while waiting:
        address = urlsplit(waiting.pop(0))
        route = next((it.path for it in ROUTES if it.path_regex.match(unquote(address.path))), None)
        if route and (kind := (route, *sorted(parse_qs(address.query)))) not in pages:
            pages[kind] = response = console.get(address.geturl())
            assert response.status_code < 500, address
            waiting += map(unescape, re.findall(r'<a [^>]*?href="(/[^"]*)"', response.text))
    return pages


def test_on_every_page_markup_stays_text_credentials_stay_masked_and_looking_changes_nothing(agent, console, tmp_path):
    key, folder = fake_api_key(), tmp_path / "kiosk"
    (folder / ".git").mkdir(parents=True)
    said = f"We decided to use kiosk {MARKUP} everywhere."
    session = work_in(
        agent, folder, asked(said), failed(f"make {MARKUP}", f"Error: {MARKUP}"), replied(said), asked(said)
    )
    say(agent, f"We decided to sell {MARKUP} at the kiosk.", conversation=MARKUP, user=MARKUP)
    say(agent, 'Sell <b> and <img src=x onerror="alert(2)"> at the kiosk.', conversation="c2")
    run = hilo("consolidate", "--json").json["run"]
    links = "[a](javascript:alert(3)) ![b](http://tracker.example/b.png) [c](//other.example) [d](decisions.md)"
    note = f"---\nk: {MARKUP}\n---\n# kiosk {MARKUP}\n\n{links} [{MARKUP}](gone.md)\n\nkey: {key}\n"
    write_notes(agent.tree, {'<b>/x"><b>.md': note, 'x"><b>.md': note, "projects/kiosk/INSTRUCTIONS.md": note})
    hilo("identity", "edit", "voice", stdin=f"</textarea>{MARKUP} {key}")
    hilo("forget", hilo("remember", f"Rex barks at {MARKUP} daily.", "--json").json["id"], "--yes")
    hilo("handover", "write", "--objective", MARKUP, "--next", MARKUP, "--conversation", MARKUP)
    before = notes_of(agent.tree)
    starts = (
        "memory?" + urlencode({"q": f"kiosk {MARKUP}"}),
        "memory/note?" + urlencode({"path": 'x"><b>.md'}),
        "memory/move?" + urlencode({"path": 'x"><b>.md', "lines": 6, "project": "kiosk"}),
        "projects/general",
        f"conversation?id={session}",
        f"runs/{run}",
    )
    pages = crawled(console, [*(f"/agents/scout/{it}" for it in starts), "/"])
    for kind, page in pages.items():
        assert key not in page.text, kind
        assert not re.search(r'<script|<img src=x|<b>|href="(javascript|//)|src="http', page.text), kind
    assert notes_of(agent.tree) == before
    quoting = {kind[0] for kind, page in pages.items() if "&lt;img src=x" in page.text}
    assert {it.path for module in OF_MEMORY for it in module.ROUTES} - quoting == {"/agents/{agent}/memory/add"}
    assert {"/agents/{agent}/runs/{target}", "/agents/{agent}/runs/{target}/undo", "/identity"} <= quoting
