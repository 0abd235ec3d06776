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
