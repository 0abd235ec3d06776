"""The claude-code connection with a stand-in `claude`, for hangs and for what the real one cannot be made to do."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.connections import deadlines
from hilo.consolidate.connections.claude_code import program, session
from hilo.consolidate.cost import spending
from hilo.consolidate.halts import Halt
from hilo.consolidate.turn import tools
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.real_clients import put_on_path

INIT = {"type": "system", "subtype": "init", "tools": [f"mcp__hilo__{name}" for name in tools.TOOLS]}
BEGUN = {"type": "stream_event", "event": {"type": "message_start", "message": {"usage": {"input_tokens": 5000}}}}
STAND_IN = """#!{python}
import json, os, signal, subprocess, sys, time
if {stubborn}:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
pids = [os.getpid(), os.getppid(), subprocess.Popen(["sleep", "60"]).pid]
if sys.platform == "linux":  # an orphan in a session of its own
    escape = "sleep 60 >/dev/null & echo $!"
    pids.append(int(subprocess.check_output(escape, shell=True, start_new_session=True)))
with open({record!r} + ".part", "w") as file:
    json.dump(dict(pids=pids, environment=dict(os.environ), folder=os.getcwd(), files=os.listdir()), file)
os.rename({record!r} + ".part", {record!r})
print("a wrapper's greeting")
for event in {events!r}:
    print(json.dumps(event), flush=True)
{ending}
"""


@pytest.fixture
def agent(home):
    agent = make_agent(home, connection="claude-code")
    say(agent, "Invoices go out on the third of each month.")
    return agent


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Installs a `claude` that starts grandchildren, prints events and hangs. Returns the file of what it saw."""

    def install(*events, ending="time.sleep(60)", stubborn=False):
        record = tmp_path / "record.json"
        values = {"record": str(record), "events": events, "ending": ending, "stubborn": stubborn}
        put_on_path(tmp_path, monkeypatch, STAND_IN.format(python=sys.executable, **values))
        return record

    return install


def leftovers(record):
    seen = json.loads(record.read_text())
    processes = {it.pid: it.info["status"] for it in psutil.process_iter(["status"])}
    alive = [pid for pid in seen["pids"] if processes.get(pid, psutil.STATUS_ZOMBIE) != psutil.STATUS_ZOMBIE]
    return alive + [folder for folder in [Path(seen["folder"]).parent] if folder.exists()]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_tests_cannot_find_the_machines_own_claude_and_a_missing_one_needs_the_owner(agent, db):
    assert shutil.which("claude") is None

    result = start(agent)

    assert runs.open_run(db, agent.name).halt is Halt.OWNER
    assert "no `claude` program on PATH" in result.errors[0]
    assert result.pending_messages == 1


def test_the_child_gets_an_empty_folder_and_no_other_account(agent, stand_in, monkeypatch):
    others = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "CLAUDE_CODE_USE_BEDROCK"]
    others += ["CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BASE_URL", "CLAUDECODE"]
    for name in [*others, "CLAUDE_CONFIG_DIR"]:
        monkeypatch.setenv(name, "1")
    record = stand_in(ending="")

    assert start(agent).tokens == 0

    seen = json.loads(record.read_text())
    assert not seen["environment"].keys() & others
    assert seen["environment"]["HILO_MAINTENANCE"] == seen["environment"]["CLAUDE_CONFIG_DIR"] == "1"
    assert seen["files"] == []


@pytest.mark.parametrize(
    ("events", "module", "limit", "halt"),
    [
        ((), session, "START_SECONDS", Halt.OWNER),
        ((INIT, BEGUN), deadlines, "PROGRESS_SECONDS", Halt.UNAVAILABLE),
    ],
)
def test_a_hang_ends_and_leaves_nothing(agent, stand_in, db, monkeypatch, events, module, limit, halt):
    say(agent, *["More than a pipe holds, which is never read. 字" * 100 + str(number) for number in range(10)])
    monkeypatch.setattr(module, limit, 2)
    record = stand_in(*events, stubborn=limit == "PROGRESS_SECONDS")

    result = start(agent)

    run = runs.open_run(db, agent.name)
    assert (run.halt, run.batches[0].attempts) == (halt, 0)
    assert "was stopped" in result.errors[0]
    assert leftovers(record) == []


@pytest.mark.parametrize(
    "elsewhere",
    [{"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_BASE_URL": ""}, {"ANTHROPIC_BASE_URL": "http://a.invalid"}],
)
@pytest.mark.parametrize("base_url", [None, "http://b.invalid"])
def test_aliases_and_headers_for_another_server_are_left_out(home, monkeypatch, elsewhere, base_url):
    theirs = {"ANTHROPIC_DEFAULT_SONNET_MODEL": "their-sonnet", "ANTHROPIC_CUSTOM_HEADERS": "X-Pass: theirs"}
    for name, value in (theirs | elsewhere).items():
        monkeypatch.setenv(name, value)
    settings = make_agent(home, connection="claude-code", base_url=base_url).settings
    assert not program.environment(settings).keys() & theirs


def test_a_turn_that_goes_on_for_ever_ends_and_leaves_nothing(agent, stand_in, monkeypatch):
    monkeypatch.setattr(deadlines, "BATCH_SECONDS", 2)
    more = json.dumps({"type": "stream_event", "event": {"type": "content_block_delta", "delta": {"text": "a"}}})
    record = stand_in(INIT, BEGUN, ending=f"while True: print({more!r}, flush=True); time.sleep(0.05)")

    assert "had not finished the batch" in start(agent).errors[0]
    assert leftovers(record) == []


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=lambda it: it.name)
def test_the_tree_goes_with_hilo(agent, stand_in, ending):
    record = stand_in(INIT, BEGUN)
    as_daemon_job = (
        "import signal, sys; from hilo.cli.main import main; signal.signal(signal.SIGTERM, lambda *_: sys.exit(1));"
        "signal.signal(signal.SIGINT, signal.default_int_handler); main(['consolidate'])"
    )
    with subprocess.Popen([sys.executable, "-c", as_daemon_job], stderr=subprocess.PIPE) as process:
        assert eventually(record.exists)
        os.kill(process.pid, ending)
        assert b"Traceback" not in process.communicate(timeout=30)[1]

    assert eventually(lambda: not leftovers(record)) if ending == signal.SIGKILL else not leftovers(record)


def test_nothing_starts_past_a_cap(home, agent, stand_in, db):
    record = stand_in()

    start(make_agent(home, connection="claude-code", daily_tokens=2000))

    assert runs.open_run(db, agent.name).halt is Halt.CAP
    assert not record.exists()


def test_a_reply_is_stopped_when_it_reaches_the_cap(home, agent, stand_in, db):
    delta = {"type": "stream_event", "event": {"type": "content_block_delta", "delta": {"text": "word " * 70}}}
    record = stand_in(INIT, BEGUN, *[delta] * 300)

    result = start(make_agent(home, connection="claude-code", daily_tokens=20_000))

    assert runs.open_run(db, agent.name).halt is Halt.CAP
    assert 19_000 < result.tokens <= 20_000 + 140  # one piece of the reply
    assert leftovers(record) == []


def test_a_call_begun_before_the_child_could_be_stopped_is_counted(agent, stand_in, db):
    ended = [{"type": "message_delta", "delta": {"stop_reason": "refusal"}}, {"type": "message_stop"}]
    again = {"type": "system", "subtype": "status", "status": "requesting"}
    stand_in(
        INIT, BEGUN, *({"type": "stream_event", "event": event} for event in ended), again, ending="", stubborn=True
    )

    spent = spending.of_run(db, start(agent).run)

    assert spent.calls == 2
    assert 10_000 <= spent.tokens < 12_000  # the second call's are estimated from the prompt


def failed(**fields):
    return {"type": "result", "subtype": "success", "is_error": True} | fields


@pytest.mark.parametrize(
    ("events", "halt", "words"),
    [
        ((), Halt.OWNER, "did not start (error: unknown option '--restricted')"),
        ((INIT, BEGUN), Halt.UNAVAILABLE, "in the middle of the turn"),
        ((INIT | {"tools": [*INIT["tools"], "Bash"]},), Halt.OWNER, "turned off (Bash)"),
        ((INIT, {"type": "result", "subtype": "success", "is_error": False}), Halt.OWNER, "without a reply"),
        ((INIT, failed(api_error="connection_failed", result="API Error")), Halt.UNAVAILABLE, "could not reach"),
        ((INIT, failed(api_error_status=429, result="Request rejected (429)")), Halt.LIMIT, "rate or usage limit"),
        ((INIT, failed(subtype="error_max_turns", errors=["Too many turns"])), Halt.REJECTED, "Too many turns"),
        ((INIT, failed(subtype="error_max_budget_usd", errors=["Over budget"])), Halt.REJECTED, "Over budget"),
        ((INIT, failed(subtype="error_during_execution")), Halt.OWNER, "error_during_execution"),
    ],
)
def test_other_endings(agent, stand_in, db, events, halt, words):
    record = stand_in(*events, ending="""sys.exit("error: unknown option '--restricted'")""")

    result = start(agent)

    assert runs.open_run(db, agent.name).halt is halt
    assert words in result.errors[0]
    assert leftovers(record) == []
