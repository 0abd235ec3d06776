"""Only a reply that the hook has printed counts as shown."""

import json
import os
import subprocess
import sys
import threading

import pytest

from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from hilo.actions.sessions.recall import searcher_for_prompts
from hilo.home.receipt import require_receipt
from hilo.node.server import serving
from tests.support.cli import hilo
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

QUESTION = "When do we deploy the kiosk?"
# It waits for the daemon however busy the machine is.
HOOK = "from hilo.harness import hook; hook._INPUT_BY = hook._DAEMON_BY = 50; hook.main()"


@pytest.mark.parametrize("host_listens", [True, False])
@pytest.mark.parametrize("event", ["prompt", "session-start"])
def test_the_daemons_reply_counts_only_if_the_host_got_it(home, event, host_listens):
    agent, answered = make_agent(home, semantic=False), threading.Event()
    write_notes(agent.tree, {"a.md": "- We deploy the kiosk on Tuesdays.\n"})
    hilo("remember", "--profile", "Answer in British English.")

    def answer(arguments, payload, send):
        try:
            hooks.answer(home, arguments, payload, Helpers(searcher_for_prompts, id, ping_wait=0.01), send)
        finally:
            answered.set()

    reading, writing = os.pipe()
    if not host_listens:
        os.close(reading)
    with serving(home, {}, answer, None):
        given = json.dumps({"session_id": "s1", "prompt": QUESTION}).encode()
        subprocess.run([sys.executable, "-c", HOOK, event], input=given, stdout=writing, check=True, timeout=60)
        assert answered.wait(60)
    os.close(writing)
    if host_listens:
        with os.fdopen(reading) as printed:
            assert "British" in printed.read()
    again = hook(agent, "prompt", prompt=QUESTION)
    assert ("British" in again) != host_listens
    assert ("Tuesdays" in again) != (host_listens and event == "prompt")


def test_a_reply_that_came_second_has_no_receipt():
    reading, writing = os.pipe()
    os.close(writing)
    with pytest.raises(BrokenPipeError):
        require_receipt(reading)
    os.close(reading)
