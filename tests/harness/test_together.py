"""With no daemon, each of a start's hooks gets its own part, whichever of them does the importing."""

import json
import subprocess
import sys

from hilo.harness import together
from hilo.recall.context import PARTS
from tests.support.cli import hilo

# The deadline is lifted, since nothing here is timed.
PATIENT_HOOK = [sys.executable, "-c", "from hilo.harness import hook; hook._ALL_BY = hook._INPUT_BY = 60; hook.main()"]


def test_parts_asked_for_at_once_are_those_asked_for_alone(agent, home):
    (agent.tree.root / "PROFILE.md").write_text("# Profile\n\n- Answer briefly.\n")
    hilo("remember", "--kind", "lesson", "Run the migrations before the tests.")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    hooks = {part: subprocess.Popen([*PATIENT_HOOK, "session-start", "--part", part], **pipes) for part in PARTS}
    for it in hooks.values():
        it.stdin.write(json.dumps({"session_id": "one", "cwd": "/work"}))
    for it in hooks.values():
        it.stdin.close()
    shown = {}
    for part, it in hooks.items():
        with it:
            shown[part] = it.stdout.read()
    assert [part for part, text in shown.items() if "Answer briefly" in text] == ["profile"]
    assert [part for part, text in shown.items() if "Run the migrations" in text and "contents" not in part] == [
        "lessons"
    ]
    assert [it for it in (home.root / "locks").iterdir() if it.is_socket()] == []


def test_where_no_socket_can_be_made_a_hook_keeps_its_task(tmp_path):
    for home in (tmp_path / "missing", tmp_path / ("long" * 40)):
        assert together.task_for(str(home), b"start", ("profile", 3, 4)) == ("profile", 3, 4)
