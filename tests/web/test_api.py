"""The HTTP API and MCP, as a program meets them."""

import re
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from hilo.actions.notes.search import WarmSearchers
from hilo.web.api import api_routes
from hilo.web.bearer import MAX_BODY_BYTES
from tests.support.cli import hilo
from tests.support.nights import files_holding

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


@pytest.fixture
def http(fleet):
    with httpx2.Client(base_url=fleet.url, headers={"Authorization": f"Bearer {fleet.token}"}, verify=False) as client:
        yield client


def test_only_health_needs_no_token_and_a_revoked_one_is_dead(home, fleet, http):
    assert http.get("/health", headers={"Authorization": ""}).json() == {"status": "ok"}
    assert http.get("/api/v1/me").json() == {
        "computer": "laptop",
        "agents": {"nomad": "owner", "scout": "client"},
        "segments": {"scout": 0},
        "takes_steps": True,
    }
    assert [it["name"] for it in http.get("/api/v1/status").json()["agents"]] == ["nomad", "scout"]
    assert http.get("/api/v1/me", headers={"Origin": "http://page.example"}).status_code == 403
    assert files_holding(home.root, fleet.token) == []
    hilo("computer", "revoke", "laptop")
    for path in ("/api/v1/sync", "/api/v1/agents/scout/search", "/mcp/scout", "/"):
        assert http.post(path, json={}).status_code == 401
    assert "revoked" in fleet.there("computer", "sync", code=1).err
    assert "revoked" in fleet.there("status", code=1).out


def test_a_token_reaches_only_its_agents(http):
    hilo("remember", "Pilot's secret plan.", "-a", "pilot")
    for name in ("pilot", "ghost", "nomad"):
        for path in (f"/api/v1/agents/{name}/search", f"/api/v1/agents/{name}/segments", f"/mcp/{name}"):
            assert http.post(path, json={"query": "plan"}).status_code == 403
    assert http.post("/api/v1/sync", json={"agents": [{"name": "pilot", "last_outcome": "saved"}]}).status_code == 403


def test_a_script_remembers_reads_and_sends(http, db):
    saved = http.post("/api/v1/agents/scout/remember", json={"text": "Rex is the dog."}).json()
    assert http.post("/api/v1/agents/scout/read", json={"path": saved["id"]}).json()["etag"] == saved["etag"]
    said = {
        "harness": "jsonl",
        "id": "1",
        "conversation": "c",
        "role": "user",
        "text": "Hi",
        "at": "2026-03-09T14:02:00-08:00",
    }
    sent = [http.post("/api/v1/agents/scout/segments", json={"number": 1, "messages": [said]}).json() for _ in range(2)]
    assert [(it["stored"], it["previous"]) for it in sent] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("agents/scout/search", b"{", 400, "Invalid JSON"),
        ("agents/scout/search", b'{"query": "x", "limit": 500}', 400, "limit"),
        ("agents/scout/read", b'{"path": "../agent.yaml"}', 409, "leads out"),
        ("agents/scout/segments", b'{"number": 0, "messages": []}', 400, "number"),
        ("sync", b'{"agents": [{"name": "nomad", "last_start_at": "yesterday"}]}', 400, "last_start_at"),
        ("sync", b'{"agents": [{"name": "nomad", "last_capture_at": "0001-01-01T00:00:00+10:00"}]}', 400, "year"),
        ("agents/scout/search", b'\xef\xbb\xbf{"query": "x", "limit": 500}', 400, "limit"),
        ("me", b"{}", 405, "another method"),
        ("nothing", b"{}", 404, "no such route"),
    ],
)
def test_bad_input_gets_its_cause(http, path, body, status, cause):
    response = http.post(f"/api/v1/{path}", content=body)
    assert response.status_code == status and cause in response.json()["error"]["cause"]


def test_an_incomplete_status_is_unavailable_and_none_floods_or_forges_the_report(http):
    problem = {"kind": "x", "text": "Odd.\n\nghost\n" + "x" * 100_000, "command": "hilo status", "fingerprint": ""}
    sent = {"agents": [{"name": "nomad", "oldest_pending_at": "2026-01-01T00:00:00Z"}], "problems": [problem]}
    assert http.post("/api/v1/sync", json=sent).status_code == 200
    assert "unavailable" in hilo("status", code=1).out
    report = hilo("report", code=None).out
    assert "Odd.  ghost" in report and len(report) < 5_000


def test_a_body_past_the_limit_is_refused_unread(http):
    assert http.post("/api/v1/sync", content=iter([b"{}"])).status_code == 413
    assert http.post("/api/v1/sync", content=b" " * (MAX_BODY_BYTES + 1)).status_code == 413


def test_real_mcp_clients_at_once_each_see_their_own_agent(fleet):
    tokens = {"scout": fleet.token, "pilot": hilo("computer", "add", "attic", "pilot").out.strip()}

    async def session(name):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {tokens[name]}"}, verify=False, timeout=60)
        async with http, Client(streamable_http_client(f"{fleet.url}/mcp", http_client=http)) as client:
            assert len((await client.list_tools()).tools) == 8
            await client.call_tool("workspace_memory_remember", {"text": f"The kiosk belongs to {name}."})
            for _ in range(3):
                found = await client.call_tool("workspace_memory_search", {"query": "kiosk"})
                assert [hit["text"] for hit in found.structured_content["hits"]] == [f"The kiosk belongs to {name}."]

    async def both():
        async with anyio.create_task_group() as tasks:
            for name in tokens:
                tasks.start_soon(session, name)

    anyio.run(both)


def test_beyond_loopback_needs_tls_or_the_flag(home, tmp_path):
    assert "--private-network" in hilo("serve", "--listen", "0.0.0.0:0", code=2).err
    (tmp_path / "cert.pem").write_text("nonsense")
    assert (
        "PEM certificate" in hilo("serve", "--listen", "127.0.0.1:0", "--tls-cert", tmp_path / "cert.pem", code=1).err
    )
    refusal = hilo("join", "http://main.invalid:8765", "--token", "hilo_x", "--home", tmp_path / "new", code=2)
    assert "no TLS" in refusal.err and not (tmp_path / "new").exists()


def test_the_manual_names_every_route(home):
    documented = set(
        re.findall(
            r"`(?:GET|POST) (/api/[^`]+)`", (Path(__file__).parents[2] / "docs/reference/http-api.md").read_text()
        )
    )
    assert documented == {it.path.replace("{agent}", "NAME") for it in api_routes(home, WarmSearchers())}
