"""Transcript lines for tests, and what capture made of them."""

import json
import uuid
from pathlib import Path

from hilo.capture.messages import Message
from hilo.home import database

SAMPLES = Path(__file__).parents[1] / "fixtures" / "transcripts"
PROJECTS = SAMPLES / "claude-code" / "projects"
AT = "2026-03-09T14:02:00Z"


def plain(number, text=None, **changes):
    text = f"message {number}" if text is None else text
    return {"conversation": "c", "id": f"m{number}", "role": "user", "text": text, "at": AT, **changes}


def claude(number, content=None, kind="user", **changes):
    return {
        "type": kind,
        "message": {"role": kind, "content": f"message {number}" if content is None else content},
        "uuid": str(uuid.UUID(int=number)),
        "timestamp": AT,
        "sessionId": "session",
        "cwd": "/home/alex/work/shop",
        **changes,
    }


def lines(*records):
    return b"".join(it if isinstance(it, bytes) else json.dumps(it).encode() + b"\n" for it in records)


def write(file, *records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(lines(*records))


def append(file, *records):
    with file.open("ab") as stream:
        stream.write(lines(*records))


def stored(agent):
    with database.connect(agent.home) as db:
        rows = db.execute("SELECT * FROM messages WHERE agent = ? ORDER BY seq", (agent.name,))
        return list(map(Message.from_row, rows))


def texts(agent):
    return [message.text for message in stored(agent)]


def numbered(*numbers):
    return [f"message {number}" for number in numbers]


class Session:
    """A Claude Code session that is being written. Each record is a child of the last, unless it names a parent."""

    def __init__(self, file, first=1, **fields):
        self.file, self.number, self.last, self.fields = file, first, None, fields

    def add(self, content, kind="user", **changes):
        record = claude(self.number, content, kind, **{"parentUuid": self.last, **self.fields, **changes})
        append(self.file, record)
        self.number, self.last = self.number + 1, record["uuid"]
        return self.last

    def turn(self, prompt, reply="Noted.", **changes):
        self.add(prompt, **changes)
        return self.add(reply, "assistant")

    def call(self, tool, **arguments):
        name = f"toolu_{self.number}"
        self.add([{"type": "tool_use", "id": name, "name": tool, "input": arguments}], "assistant")
        return name

    def result(self, call, content="", details=None, is_error=False, **changes):
        block = {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}
        return self.add([block], toolUseResult=details, **changes)

    def run(self, command, printed="", code=0):
        return self.result(
            self.call("Bash", command=command), f"Exit code {code}\n{printed}" if code else printed, None, code > 0
        )


def spoken(agent):
    return [(message.role, message.text) for message in stored(agent) if message.text]
