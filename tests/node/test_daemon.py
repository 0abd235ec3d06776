"""The real daemon, from a dropped transcript to the morning's report."""

import os
import shutil
import signal
import threading
from pathlib import Path

import anyio
import psutil
import pytest

from hilo.home import daemon_link
from hilo.home.daemon_state import daemon_state
from tests.support.anthropic_server import batch_of
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.daemons import eventually, is_gone
from tests.support.homes import make_agent, write_notes
from tests.support.loopback import Loopback
from tests.support.mcp_client import client_of
from tests.support.openai_server import ChatReply, OpenAIServer, chat_batch, chat_failure, faithful_chat

PROJECTS = Path(__file__).parents[1] / "fixtures/transcripts/claude-code/projects"
EVENING, NIGHT, MORNING = "2027-01-04T22:00Z", "2027-01-05T03:00Z", "2027-01-05T07:00Z"


@pytest.fixture
def model(request):
    """A chat server, unless a test asks for "claude", whose SDK takes each job three times as long to import."""
    if getattr(request, "param", None) == "claude":
        yield request.getfixturevalue("claude")
    else:
        with OpenAIServer() as server:
            yield server


@pytest.fixture
def hanging(model):
    """Has the model hang on Topic2, once. The event is set when it does."""
    asked, released, faithful = threading.Event(), threading.Event(), model.default

    def answer(request):
        if topic(model, request) == "Topic2" and not asked.is_set():
            asked.set()
            released.wait()
        return faithful(request)

    model.default = answer
    yield asked
    released.set()


def topic(model, request):
    batch = chat_batch(request) if isinstance(model, OpenAIServer) else batch_of(request)
    return batch.findtext(".//message").split()[0]


def topics(model):
    return [topic(model, request) for request in model.requests]


def reaching(model):
    chat = isinstance(model, OpenAIServer)
    return {"connection": "openai-chat", "base_url": f"{model.url}/v1", "model": "small:latest"} if chat else {}


def start_evening(node, batches, model=None, **settings):
    agent = make_agent(node.home, batch_chars=600, semantic=False, **reaching(model), **settings)
    # Each night would otherwise end with one more process, which these tests do not look at.
    hilo("config", "set", "backups_kept=0")
    node.set_clock(EVENING)
    say_batches(agent, batches)
    node.start()
    return agent


def test_a_night_with_no_command_typed(node, claude, tmp_path):
    agent = make_agent(node.home)
    hilo("source", "add", "claude-code", tmp_path, "--since", "all")
    with Loopback() as phone:
        hilo("config", "set", f"notify={phone.url.replace('http', 'json')}")
        node.set_clock(EVENING)
        node.start()

        shutil.copytree(PROJECTS, tmp_path, dirs_exist_ok=True)
        eventually(lambda: node.agent().pending_messages == 26)
        assert claude.requests == []

        node.set_clock(NIGHT, wake=False)
        eventually(lambda: node.agent().generation == 1 and node.agent().index.state == "current")
        assert (agent.tree.runtime / "hilo-memory.sqlite3").is_file()

        node.set_clock(MORNING, wake=False)
        (sent,) = eventually(lambda: phone.requests)
    assert sent.body["title"] == "Hilo, Tue 05 Jan: nothing needs you"
    assert all(text in sent.body["message"] for text in ("Saved; 1 of 1 batch", "Renewal: queued", "Index: current"))
    assert hilo("report", "--inbox", "--json").json["inbox"][0]["body"] == sent.body["message"]
    assert len(claude.requests) == 1

    found = daemon_link.ask(node.home, "search", 60, agent="scout", query="who is my accountant?", scope="all", limit=1)
    assert found["mode"] == "hybrid" and "Priya" in found["hits"][0]["text"]
    assert "limit" in hilo("search", "x", "--limit", "101", code=2).err
    assert node.home.socket_file.stat().st_mode & 0o777 == 0o600
    assert psutil.Process(node.process.pid).net_connections("inet") == []


@pytest.mark.parametrize(
    ("number", "model"), [(signal.SIGKILL, "chat"), (signal.SIGTERM, "claude")], indirect=["model"]
)
def test_a_daemon_ended_in_a_batch_leaves_no_process_and_goes_on_from_there(node, model, hanging, number):
    start_evening(node, batches=3, model=model)
    node.set_clock(NIGHT)
    eventually(hanging.is_set)
    children = node.children()
    assert len(node.children(standby_too=False)) == 2

    node.process.send_signal(number)
    assert node.process.wait() == (0 if number == signal.SIGTERM else -9)
    eventually(lambda: all(map(is_gone, children)))
    assert hilo("status", "--json", code=1).json["daemon"]["state"] == (
        "stopped" if number == signal.SIGTERM else "died"
    )

    node.start()
    eventually(lambda: node.agent().last_outcome == "saved")
    assert topics(model) == ["Topic1", "Topic2", "Topic2", "Topic3"]
    assert node.query("SELECT max(attempts) FROM batches") == [(0,)]


def test_a_killed_indexer_is_restarted_and_indexes_a_hand_edit(node):
    agent = start_evening(node, batches=0)
    eventually(lambda: node.agent().index.state == "current")
    first = daemon_state(node.home).indexer_pid
    os.kill(first, signal.SIGKILL)
    write_notes(agent.tree, {"new/a.md": "- The van is blue.\n"})
    eventually(lambda: node.agent().index.state == "current")
    assert daemon_state(node.home).indexer_pid not in (first, None)
    assert node.query("SELECT author FROM revisions") == [("hand",)]
    hilo("status")


def test_a_long_run_holds_up_only_its_own_index(node, model, hanging):
    agent = start_evening(node, batches=2, model=model)
    say(make_agent(node.home, "other", semantic=False, **reaching(model)), "The van is blue.")
    make_agent(node.home, "broken")
    node.home.agent_file("broken").write_text("paused: perhaps")
    eventually(lambda: node.agent("other").next_run_at and node.agent().index.state == "current")
    node.set_clock(NIGHT)
    eventually(hanging.is_set)
    write_notes(agent.tree, {"mine.md": "- The kiosk is red.\n"})
    eventually(lambda: node.agent("other").generation == 1 and node.agent("other").index.state == "current")
    assert (node.agent().run.outcome, node.agent().index.state) == ("working", "waiting")
    assert hilo("search", "kiosk", "-a", "scout", "--json").json["hits"][0]["path"] == "mine.md"


def test_a_batch_that_always_fails_gets_three_attempts_and_one_alert_across_restarts(node, model):
    def answer(request):
        return ChatReply(finish_reason="odd") if topic(model, request) == "Topic3" else faithful_chat(request)

    model.default = answer
    start_evening(node, batches=5, model=model)
    for day in range(5, 10):
        node.stop()
        node.set_clock((night := f"2027-01-0{day}T03:30") + "Z")
        node.start()
        eventually(lambda night=night: (node.agent().last_start_at or "") > night)
    eventually(lambda: node.query("SELECT 1 FROM alerts WHERE kind = 'set_aside'"))
    assert topics(model) == ["Topic1", "Topic2", "Topic3", "Topic3", "Topic3", "Topic4", "Topic5"]
    (alert,) = (body for (body,) in node.query("SELECT body FROM inbox WHERE kind = 'alert'") if "set aside" in body)
    assert all(command in alert for command in ("hilo run requeue", "hilo run dismiss"))


def test_work_resumes_by_itself_when_a_limit_lifts(node, model):
    model.script = [chat_failure(429, "Slow down.", retry_after=str(3 * 3600))]
    start_evening(node, batches=1, model=model)
    node.set_clock(NIGHT)
    eventually(lambda: node.agent().run and node.agent().run.waiting_until)
    assert "waiting until 06:0" in hilo("status").out
    node.set_clock("2027-01-05T06:02Z")
    eventually(lambda: node.agent().last_outcome == "saved")
    assert node.query("SELECT attempts FROM batches") == [(0,)]
    assert node.query("SELECT * FROM inbox") == []


def test_a_job_that_is_killed_uses_an_attempt_and_says_so(node, model, hanging):
    start_evening(node, batches=2, model=model)
    node.set_clock(NIGHT)
    eventually(hanging.is_set)
    (job,) = set(node.children(standby_too=False)) - {daemon_state(node.home).indexer_pid}
    os.kill(job, signal.SIGKILL)
    assert "killed by signal 9" in eventually(lambda: node.agent().run.reason)
    assert node.query("SELECT attempts FROM batches ORDER BY position") == [(0,), (1,)]


def test_changed_settings_take_effect_without_a_restart(node, claude):
    start_evening(node, batches=1, paused=True)
    node.set_clock(NIGHT)
    hilo("agent", "set", "scout", "paused=false", "schedule=05:00", "connection=extractive")
    assert f"{eventually(lambda: node.agent().next_run_at):%d %H:%M}" == "05 05:00"
    assert node.agent().run is None
    node.set_clock("2027-01-05T05:00Z")
    eventually(lambda: node.agent().last_outcome == "saved")
    assert claude.requests == []


def test_doctor_checks_from_inside_the_daemon(node, claude):
    make_agent(node.home, semantic=False)
    node.start({name: value for name, value in os.environ.items() if name != "ANTHROPIC_API_KEY"})
    diagnosis = hilo("doctor", "--json", code=1).json
    (failed,) = (check for check in diagnosis["checks"] if check["result"] == "failed")
    assert diagnosis["inside_daemon"] and failed["name"] == "connection" and "ANTHROPIC_API_KEY" in failed["detail"]


def test_start_and_stop_with_a_home_too_deep_for_a_socket(node, tmp_path, monkeypatch):
    monkeypatch.setenv("HILO_HOME", str(deep := tmp_path / ("deep " * 25)))
    hilo("init")
    try:
        first = hilo("daemon", "start", "--json").json
        assert hilo("daemon", "start", "--json").json == first | {"started": False}
        assert "already runs" in hilo("daemon", "run", code=1).err
        address = (deep / "daemon.sock").resolve()
        assert address.parent.stat().st_mode & 0o777 == 0o700
    finally:
        assert hilo("daemon", "stop").out == "Stopped the daemon.\n"
    eventually(lambda: is_gone(first["pid"]))
    assert not address.parent.exists()
    assert "not running" in hilo("daemon", "stop").out


def test_a_hung_daemon_is_reported_and_can_be_stopped(node):
    start_evening(node, batches=0)
    node.process.send_signal(signal.SIGSTOP)
    assert "does not answer" in hilo("status", code=1).out
    hilo("daemon", "stop")
    assert node.process.wait() == -9


def test_mcp_sessions_use_the_daemon_and_leave_no_process(node):
    agent = start_evening(node, batches=0)
    write_notes(agent.tree, {"a.md": "- The van is blue.\n"})

    async def session():
        async with client_of() as client:
            assert (await client.call_tool("workspace_memory_search", {"query": "van"})).structured_content["hits"]

    for _ in range(2):
        anyio.run(session)
    assert [child.pid for child in psutil.Process().children() if "mcp" in child.cmdline()] == []
    assert daemon_state(node.home).pid == node.process.pid
