"""Claude Code sessions in which the agent talks, runs commands and edits files."""

import json
import uuid
from datetime import timedelta
from pathlib import Path

from hilo import clock
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source


def asked(text):
    return [("user", text)]


def replied(text):
    return [("assistant", [{"type": "text", "text": text}])]


def ran(command, printed=""):
    return _tool("Bash", {"command": command}, printed, is_error=False)


def failed(command, printed):
    return _tool("Bash", {"command": command}, f"Exit code 1\n{printed}", is_error=True)


def edited(file):
    return _tool("Edit", {"file_path": str(file), "old_string": "a", "new_string": "b"}, "Updated.", is_error=False)


def work_in(agent, folder, *events, ago=timedelta(hours=4)):
    """Capture a session of those events, and return its id."""
    if not (transcripts := Path.home() / f"{agent.name}-sessions").exists():
        (transcripts / "all").mkdir(parents=True)
        add_source(agent, "claude-code", transcripts, since="all")
    session, parent, lines = str(uuid.uuid4()), None, []
    for number, (role, content) in enumerate(record for event in events for record in event):
        at = clock.stamp(clock.now() - ago + timedelta(seconds=number))
        record = {"type": role, "sessionId": session, "timestamp": at, "cwd": str(folder), "parentUuid": parent}
        parent = str(uuid.uuid4())
        lines.append(json.dumps(record | {"uuid": parent, "message": {"role": role, "content": content}}) + "\n")
    (transcripts / "all" / f"{session}.jsonl").write_text("".join(lines))
    capture(agent)
    return session


def _tool(name, given, printed, is_error):
    call = f"toolu_{uuid.uuid4().hex}"
    result = {"type": "tool_result", "tool_use_id": call, "content": printed, "is_error": is_error}
    return [("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]), ("user", [result])]
