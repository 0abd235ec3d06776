"""Data exports in the shapes that others have described. Whatever must not be stored holds the word NOISE."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

START = datetime(2024, 3, 9, 14, 2, tzinfo=UTC)
CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"
LINK = "https://example.com/export?token=single-use"


class Turn(NamedTuple):
    id: str
    role: str
    text: str
    at: datetime


def turns(*texts, at=START, prefix="m"):
    """Prompts and replies in turn, a minute apart."""
    return [
        Turn(f"{prefix}{number}", ("user", "assistant")[number % 2], text, at + timedelta(minutes=number))
        for number, text in enumerate(texts)
    ]


def chatgpt_node(name, parent, role, content, at=None, **fields):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    message = {
        "id": name,
        "author": {"role": role, "name": None, "metadata": {}},
        "create_time": at and at.timestamp(),
        "update_time": None,
        "content": content,
        "status": "finished_successfully",
        "weight": 1.0,
        "metadata": {"model_slug": "gpt-4o", "citations": [], "finish_details": {"type": "stop"}},
        "recipient": "all",
    }
    return {name: {"id": name, "parent": parent, "message": message | fields}}


def chatgpt(name, said, title="A chat", noise="NOISE"):
    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {"root": {"id": "root", "parent": None, "message": None}}

    def add(name, *details, **fields):
        mapping.update(chatgpt_node(name, next(reversed(mapping)), *details, **fields))

    add("system", "system", "NOISE")
    add("profile", "user", {"content_type": "user_editable_context", "user_profile": "NOISE"})
    add("hidden", "user", "NOISE", metadata=hidden)
    for turn in said:
        if turn.role == "assistant":
            thoughts = {"content_type": "thoughts", "thoughts": [{"content": noise}]}
            add(f"{turn.id}-thinks", "assistant", thoughts, turn.at)
            add(f"{turn.id}-calls", "assistant", "NOISE", turn.at, recipient="bio")
            add(f"{turn.id}-tool", "tool", noise, turn.at)
        add(turn.id, turn.role, turn.text, turn.at)
    return {
        "title": title,
        "create_time": (said[0].at if said else START).timestamp(),
        "mapping": mapping,
        "current_node": next(reversed(mapping)),
        "conversation_id": name,
        "id": name,
    }


def claude_message(turn, parent, noise="NOISE"):
    other = [{"type": "injected_prompt_block", "text": "NOISE"}]
    if turn.role == "assistant":
        other = [
            {"type": "thinking", "thinking": noise},
            {"type": "tool_use", "name": "web_search", "input": {"query": "NOISE"}},
            {"type": "tool_result", "content": [{"type": "text", "text": noise}]},
        ]
    return {
        "uuid": turn.id,
        "text": f"NOISE {turn.text}",
        "content": [*other, {"type": "text", "text": turn.text, "citations": []}],
        "sender": "human" if turn.role == "user" else "assistant",
        "created_at": f"{turn.at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
        "attachments": [{"file_name": "paste.txt", "extracted_content": "NOISE"}],
        "files": [],
        "parent_message_uuid": parent,
    }


def claude_ai(name, said, title="A chat", noise="NOISE"):
    parents = [CLAUDE_ROOT, *(turn.id for turn in said)]
    return {
        "uuid": name,
        "name": title,
        "summary": "NOISE",
        "created_at": (said[0].at if said else START).isoformat(),
        "chat_messages": [claude_message(turn, parent, noise) for turn, parent in zip(said, parents, strict=False)],
    }


RECORD_OF = {"chatgpt": chatgpt, "claude-ai": claude_ai}


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """A zip's bytes. A file's content is bytes, or a value to write as JSON."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return stream.getvalue()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def save_zip(path, *conversations):
    return save(path, zipped({"conversations.json": conversations, "user.json": {"email": "NOISE"}}))


def links_to(*names):
    """Claude.ai's manifest."""
    return {"data_files": [{"category": it.split("-")[0], "filename": it, "export_url": LINK} for it in names]}
