"""What each host gives its hooks, and what its model is shown of the answer."""

import json
from collections.abc import Callable
from typing import NamedTuple

from hilo.actions.conversations.capture import capture
from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from hilo.actions.sessions.recall import searcher_for_prompts


class Hooks(NamedTuple):
    start: Callable | None
    prompt: Callable
    shown: Callable = str


def like_claude_code(folder, **fields):
    return {"session_id": "s1", "cwd": folder, "transcript_path": "/t/s1.jsonl", "hook_event_name": "Any", **fields}


def like_copilot(folder, **fields):
    return {"sessionId": "s1", "timestamp": 1798370728043, "cwd": folder, **fields}


def like_cursor(folder, **fields):
    names = {"conversation_id": "s1", "session_id": "s1", "cursor_version": "3.20.17", "hook_event_name": "any"}
    return names | {"workspace_roots": [folder], "transcript_path": None, **fields}


def field(*names):
    return lambda printed: next(value for name in names if (value := json.loads(printed).get(name)))


_USUAL = Hooks(lambda at: like_claude_code(at, source="startup"), lambda at, text: like_claude_code(at, prompt=text))
HOOKS = {
    "claude-code": _USUAL,
    "codex": _USUAL._replace(shown=lambda printed: json.loads(printed)["hookSpecificOutput"]["additionalContext"]),
    "copilot": Hooks(
        lambda at: like_copilot(at, source="new"),
        lambda at, text: like_copilot(at, prompt=text, transformedPrompt=f"<now/>\n\n{text}"),
        field("additionalContext", "modifiedTransformedPrompt"),
    ),
    "cursor": Hooks(like_cursor, lambda at, text: like_cursor(at, prompt=text), field("additional_context")),
    "opencode": _USUAL,
    "openclaw": _USUAL,
    "hermes": Hooks(
        None,
        lambda at, text: like_claude_code(at, extra={"user_message": text, "is_first_turn": True}),
        field("context"),
    ),
}


def answer(agent, host, event, payload):
    """What the hook that `connect` installs would print."""
    replies, helpers = [], Helpers(searcher_for_prompts, capture)
    hooks.answer(agent.home, [event, "--connected", host], json.dumps(payload).encode(), helpers, replies.append)
    (reply,) = replies
    return reply
