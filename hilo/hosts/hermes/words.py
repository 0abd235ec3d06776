"""What was said in one row of Hermes's `messages`, without what Hermes added."""

import json
import re

from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.injected import MEMORY_TAGS, tagged
from hilo.capture.readers.records import texts, unknown_shape

_AS_JSON = "\0json:"
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_NOT_SPEECH = ("system", "developer", "tool", "function", "session_meta")
_INJECTED = tagged(*MEMORY_TAGS, "memory-context")
_THINKING = tagged("think", "thinking", "reasoning", "REASONING_SCRATCHPAD")
_WRITTEN_BY_HOST = (
    "[System:",
    "[SYSTEM:",
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP servers",
    "[ASYNC DELEGATION",
    "[Continuing toward ",
    "[Session was just handed off",
    "You've reached the maximum number of tool-calling iterations",
    "You just executed tool calls but returned an empty",
    "Continue from the compressed conversation context",
)
_NOTE = re.compile(
    r"\A(\[(System note:|Note: model was just switched|Replying to|Triggering message id|The user (sent|attached) "
    r"|If you need a closer look|IMPORTANT: You are running as a scheduled cron job).*?\](\n+|\Z))+",
    re.DOTALL,
)
_APPENDED = re.compile(r"(\A|\n)(--- (Attached Context|Context Warnings) ---|\[Your active task list was preserved)")
_SKILL = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "/?([^"\n]+)"')
_SKILL_ARGUMENTS = re.compile(
    r"(?:instruction alongside the skill invocation|\nUser instruction): (.*?)(?=\n\n\[(?:Runtime note|Loaded as)|\Z)",
    re.DOTALL,
)
# What the owner types while the agent works.
STEERING = re.compile(r"\[OUT-OF-BAND USER MESSAGE[^\]\n]*\](.*?)\[/OUT-OF-BAND USER MESSAGE\]", re.DOTALL)
_SUMMARY_END = re.compile("--- END OF CONTEXT SUMMARY[^\n]*")


def message_columns(db: HostDatabase) -> str:
    """The columns to read. `api_content` is left out, since it holds what hooks and plugins injected."""
    needed = ("id", "session_id", "role", "content", "timestamp")
    optional = ("codex_message_items", "observed", "display_kind", "tool_calls", "tool_call_id", "active", "compacted")
    return db.columns("messages", needed, optional)


def spoken(row: Row) -> str:
    # An observed row is other people's talk in a group, which was not addressed to the agent.
    if row["role"] in _NOT_SPEECH or row["observed"] or row["display_kind"] == "hidden":
        return ""
    if row["role"] not in ("user", "assistant"):
        raise unknown_shape()
    text = _without_summary(_content(row["content"]))
    if row["role"] == "user":
        return _own_words(text)
    text = _THINKING.sub("", text).strip() or _reply(row["codex_message_items"])
    return "" if text in ("(empty)", "[SILENT]") else text


def _content(content: object) -> str:
    if isinstance(content, str) and content.startswith(_AS_JSON):
        content = _parsed(content.removeprefix(_AS_JSON))
        content = [content] if isinstance(content, dict) else content
    return "" if content is None else "\n\n".join(texts(content, _TEXT_BLOCKS)).strip()


def _reply(items: str | None) -> str:
    parsed = _parsed(items) if items else []
    if not isinstance(parsed, list) or not all(isinstance(item, dict) for item in parsed):
        raise unknown_shape()
    final = (item for item in parsed if item.get("phase") not in ("analysis", "commentary"))
    return "\n\n".join(text for item in final for text in texts(item.get("content"), _TEXT_BLOCKS)).strip()


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError) as error:
        raise unknown_shape() from error


def _without_summary(text: str) -> str:
    """The text without a compaction summary, which may be the whole row or share it with a kept message."""
    if text.startswith("[PRIOR CONTEXT"):
        return text.partition("\n")[2].partition("[END OF PRIOR CONTEXT")[0].strip()
    if text.startswith(("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")):
        return "".join(_SUMMARY_END.split(text, maxsplit=1)[1:]).strip()
    return text


def _own_words(text: str) -> str:
    text = _NOTE.sub("", STEERING.sub(r"\1", _INJECTED.sub("", text)).strip())
    if skill := _SKILL.match(text):
        return " ".join([f"/{skill[1]}", *_SKILL_ARGUMENTS.findall(text)[-1:]]).strip()
    if text.startswith(_WRITTEN_BY_HOST):
        return ""
    # What others wrote in the channel comes first, and the files that an @ refers to come last.
    text = text.rpartition("\n\n[New message]\n")[2]
    return _APPENDED.split(text, maxsplit=1)[0].strip()
