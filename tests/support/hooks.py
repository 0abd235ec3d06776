"""Calling a hook as a host does."""

import json
import subprocess
import sys

from hilo.actions.conversations.capture import capture
from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from hilo.actions.sessions.recall import searcher_for_prompts

PATIENT_HOOK = "from hilo.harness import hook; hook._ALL_BY = 50; hook.main()"


def hook_process(*arguments, stdin=b"", patient=True, **payload):
    """The real program. Unless it is patient, a busy machine makes it give up and say nothing, as it should."""
    command = [sys.executable, *(("-c", PATIENT_HOOK) if patient else ("-m", "hilo.harness.hook")), *arguments]
    given = json.dumps(payload).encode() if payload else stdin
    ran = subprocess.run(command, input=given, capture_output=True, timeout=60, check=False)
    assert (ran.returncode, ran.stderr) == (0, b"")
    return ran.stdout.decode()


def hook(agent, event, *flags, session_id="s1", **payload):
    """A hook's answer, with no limit on its time."""
    replies, given = [], json.dumps(payload | {"session_id": session_id}).encode()
    helpers = Helpers(searcher_for_prompts, capture)
    hooks.answer(agent.home, [event, "--agent", agent.name, *flags], given, helpers, replies.append)
    (reply,) = replies
    return reply
