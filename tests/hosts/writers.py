"""One chat, saved as each host saves it. Whatever must not be stored holds the word NOISE.

A writer takes the host's folder and the whole chat so far. A turn of role `tool` is a command that fails with ERROR.
"""

import json
import sqlite3
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple

from hilo.hosts.cursor.workspace import slug
from tests.capture.hosts import Hermes
from tests.capture.records import SAMPLES, write
from tests.support import exports

ERROR = "ERROR: relation ledger_rows does not exist"
RECALL = "<hilo-memory>\nNOISE\n</hilo-memory>"


class Chat(NamedTuple):
    id: str
    folder: str
    turns: list[exports.Turn]


def text_block(text):
    return {"type": "text", "text": text}


def milliseconds(at):
    return int(at.timestamp() * 1000)


def claude_code(root, chat):
    records = []

    def add(name, kind, content, **more):
        place = {"sessionId": chat.id, "cwd": chat.folder, "parentUuid": records[-1]["uuid"] if records else None}
        message = {"role": kind, "content": content}
        records.append(
            {"type": kind, "uuid": name, "timestamp": turn.at.isoformat(), "message": message} | place | more
        )

    for turn in chat.turns:
        name, role, text, _ = turn
        if role == "tool":
            add(
                f"{name}-call",
                "assistant",
                [{"type": "tool_use", "id": name, "name": "Bash", "input": {"command": text}}],
            )
            result = {"type": "tool_result", "tool_use_id": name, "content": f"Exit code 2\n{ERROR}", "is_error": True}
            add(name, "user", [result])
        else:
            add(name, role, text if role == "user" else [{"type": "thinking", "thinking": "NOISE"}, text_block(text)])
        add(f"{name}-meta", "user", "NOISE", isMeta=True)
    write(root / "projects" / "work" / f"{chat.id}.jsonl", *records)


def codex(root, chat):
    records = [("session_meta", chat.turns[0].at, {"id": chat.id, "cwd": chat.folder})]
    for name, role, text, at in chat.turns:
        item = {
            "user": {"type": "UserMessage", "content": [text_block(text)]},
            "assistant": {"type": "AgentMessage", "content": [{"type": "Text", "text": text}]},
            "tool": {
                "type": "CommandExecution",
                "command": ["sh", "-c", text],
                "aggregated_output": ERROR,
                "exit_code": 2,
            },
        }[role]
        noise = {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": "NOISE"}]}
        records += [
            ("event_msg", at, {"type": "item_completed", "item": item | {"id": name}}),
            ("response_item", at, noise),
        ]
    lines = ({"type": kind, "timestamp": at.isoformat(), "payload": payload} for kind, at, payload in records)
    write(root / "sessions" / f"rollout-{chat.id}.jsonl", *lines)


def copilot_event(name, kind, at, **data):
    return {"type": kind, "data": data, "id": name, "timestamp": at.isoformat()}


def copilot(root, chat, *more):
    start = {"sessionId": chat.id, "context": {"cwd": chat.folder}}
    events = [copilot_event("start", "session.start", exports.START, **start)]
    for name, role, text, at in chat.turns:
        if role == "tool":
            result = {
                "success": True,
                "result": {"content": f"{ERROR}\n<shellId: 0 completed with exit code 2>\n{RECALL}"},
            }
            call = {"toolName": "bash", "arguments": {"command": text}}
            events.append(copilot_event(f"{name}-call", "tool.execution_start", at, toolCallId=name, **call))
            events.append(copilot_event(name, "tool.execution_complete", at, toolCallId=name, **result))
        else:
            events.append(copilot_event(name, f"{role}.message", at, content=text, transformedContent="NOISE"))
        events.append(copilot_event(f"{name}-sub", "user.message", at, content="NOISE") | {"agentId": "helper"})
        events.append(copilot_event(f"{name}-skill", "user.message", at, content="NOISE", source="skill-pdf"))
    write(file := root / "session-state" / chat.id / "events.jsonl", *events, *more)
    return file


def cursor_line(role, *content):
    return {"role": role, "message": {"content": [text_block(it) if isinstance(it, str) else it for it in content]}}


def cursor_file(root, folder, name):
    return root / "projects" / slug(str(folder)) / "agent-transcripts" / name / f"{name}.jsonl"


def cursor(root, chat):
    lines = []
    for _, role, text, at in chat.turns:
        stamp = f"<timestamp>{at:%A, %b %d, %Y, %I:%M %p} (UTC)</timestamp>"
        lines.append(
            {
                "user": cursor_line("user", f"<rules>NOISE</rules>\n{stamp}\n<user_query>\n{text}\n</user_query>"),
                "assistant": cursor_line("assistant", f"{text}\n\n[REDACTED]"),
                "tool": cursor_line("assistant", {"type": "tool_use", "name": "Shell", "input": {"command": text}}),
            }[role]
        )
    write(file := cursor_file(root, chat.folder, chat.id), *lines, {"type": "turn_ended", "status": "success"})
    write(file.parent / "subagents" / "helper.jsonl", cursor_line("user", "<user_query>NOISE</user_query>"))
    return file


@cache
def opencode_dump(version):
    return next((SAMPLES / "opencode").glob(f"opencode-{version}.*.sql")).read_text()


def opencode_database(root, version):
    """The host's database, with the tables of that version."""
    db = sqlite3.connect(root / "opencode.db", isolation_level=None)
    tables = (it for it in opencode_dump(version).splitlines() if not it.startswith("INSERT"))
    schema = "\n".join(tables)
    for kind in ("TABLE", "INDEX"):
        schema = schema.replace(f"{kind} `", f"{kind} IF NOT EXISTS `")
    db.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL; {schema}")
    return closing(db)


def put(db, table, **row):
    values = [json.dumps(it) if isinstance(it, dict) else it for it in row.values()]
    db.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


def opencode(version, root, chat):
    sessions, messages = ("session", "message") if version == 1 else ("session_v2", "session_message")
    with opencode_database(root, version) as db:
        db.execute(f"DELETE FROM {messages} WHERE session_id = ?", [chat.id])
        session = {"project_id": "p", "slug": "s", "directory": chat.folder, "title": "A chat", "version": ""}
        put(db, sessions, id=chat.id, time_created=0, time_updated=0, **session)
        for seq, (name, role, text, at) in enumerate(chat.turns):
            time = {"created": milliseconds(at), "completed": milliseconds(at)}
            row = {"session_id": chat.id, "time_created": time["created"], "time_updated": time["created"]}
            speaker, part, name = "user" if role == "user" else "assistant", text_block(text), f"{chat.id}-{name}"
            if role == "tool":
                state = {"status": "completed", "input": {"command": text}, "metadata": {"exit": 2}}
                state |= {"output": f"{ERROR}\n{RECALL}"} if version == 1 else {"content": [text_block(ERROR)]}
                part = {"type": "tool", "state": state} | ({"tool": "bash"} if version == 1 else {"name": "shell"})
            if version == 1:
                put(db, messages, id=name, data={"role": speaker, "time": time}, **row)
                put(db, "part", id=name, message_id=name, data=part, **row)
                put(db, "part", id=f"{name}+", message_id=name, data=text_block("NOISE") | {"synthetic": True}, **row)
            else:
                data = {"text": text} if role == "user" else {"content": [{"type": "reasoning", "text": "NOISE"}, part]}
                put(db, messages, id=name, type=speaker, seq=seq, data=data | {"time": time}, **row)


def hermes(root, chat):
    if not (root / "state.db").exists():
        host = Hermes(root)
        host.db.executescript("ALTER TABLE messages ADD tool_calls; ALTER TABLE messages ADD tool_call_id")
        host.close()
    with closing(sqlite3.connect(root / "state.db", isolation_level=None)) as db:
        put(db, "sessions", id=chat.id, cwd=chat.folder, started_at=chat.turns[0].at.timestamp())
        written = {at for (at,) in db.execute("SELECT timestamp FROM messages WHERE session_id = ?", [chat.id])}
        for name, role, text, at in (it for it in chat.turns if it.at.timestamp() not in written):
            add = partial(put, db, "messages", session_id=chat.id, timestamp=at.timestamp())
            add(role="system", content="NOISE")
            if role == "tool":
                function = {"name": "terminal", "arguments": json.dumps({"command": text})}
                add(role="assistant", content="", tool_calls=json.dumps([{"id": name, "function": function}]))
                add(role="tool", content={"output": ERROR, "exit_code": 2}, tool_call_id=name)
            else:
                add(role=role, content=text, api_content="NOISE")


def openclaw(root, chat):
    events = [{"type": "session", "id": chat.id, "cwd": chat.folder}]

    def add(name, role, *content, **more):
        message = {"role": role, "content": content, "timestamp": milliseconds(turn.at), **more}
        events.append({"type": "message", "id": name, "parentId": events[-1]["id"], "message": message})

    for turn in chat.turns:
        name, role, text, _ = turn
        if role == "tool":
            add(
                f"{name}-call",
                "assistant",
                {"type": "toolCall", "id": name, "name": "exec", "arguments": {"command": text}},
            )
            add(name, "toolResult", text_block(ERROR), toolCallId=name, details={"exitCode": 2})
        else:
            add(name, role, text_block(f"{RECALL}\n{text}" if role == "user" else text))
    write(root / "agents/main/sessions" / f"{chat.id}.jsonl", *events)


def jsonl(root, chat):
    line = {"conversation": chat.id, "workspace": chat.folder}
    said = [line | it._asdict() | {"at": it.at.isoformat()} for it in chat.turns]
    write(root / f"{chat.id}.jsonl", {"role": "system", "text": "NOISE"}, *said)


def export(host, root, chat):
    said = [it for it in chat.turns if it.role != "tool"]
    exports.save_zip(root / f"conversations-00{chat.id[-1]}.zip", exports.RECORD_OF[host](chat.id, said))


# By host, and after a slash by format, where a host has several.
WRITERS = {
    "claude-code": claude_code,
    "codex": codex,
    "copilot": copilot,
    "cursor": cursor,
    "opencode/1": partial(opencode, 1),
    "opencode/2": partial(opencode, 2),
    "openclaw": openclaw,
    "hermes": hermes,
    "chatgpt": partial(export, "chatgpt"),
    "claude-ai": partial(export, "claude-ai"),
    "jsonl": jsonl,
}
