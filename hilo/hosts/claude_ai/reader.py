"""Claude.ai's data export."""

import re
from typing import ClassVar

from hilo.capture.messages import Role
from hilo.capture.readers.injected import tagged, without_memory
from hilo.capture.readers.records import Record, blocks, objects, string
from hilo.hosts.exports.chat import Chat, Node
from hilo.hosts.exports.json_items import PLAIN, Fields
from hilo.hosts.exports.reader import CLAUDE_AI, ExportReader

_ROOT = "00000000-0000-4000-8000-000000000000"
_PARENT = "parent_message_uuid"
_ROLES: dict[str | None, Role] = {"human": "user", "assistant": "assistant"}
_KNOWN_BLOCKS = ("text", "thinking", "tool_use", "tool_result", "injected_prompt_block")
_THINKING = tagged("antThinking")
# What stands for a tool's call or result where a message has no blocks.
_PLACEHOLDER = re.compile(r"```\nThis block is not supported on your current device yet\.\n```\n{0,3}")


class ClaudeAiReader(ExportReader):
    kind = CLAUDE_AI
    fields: ClassVar[Fields] = {
        **dict.fromkeys(("uuid", "name", "created_at", "current_leaf_message_uuid"), PLAIN),
        "chat_messages": {
            **dict.fromkeys(("uuid", "sender", "created_at", "text", _PARENT), PLAIN),
            "content": {"type": PLAIN, "text": PLAIN},
        },
    }

    def chat(self, record: Record) -> Chat | None:
        nodes, name = self._nodes(objects(record.get("chat_messages"))), string(record, "uuid")
        times = (it.at for it in nodes.values() if it.at)
        started_at = self.moment(record.get("created_at")) or min(times, default=None)
        if not (name and started_at and isinstance(record.get("chat_messages"), list)):
            return None
        return Chat(name, string(record, "name"), started_at, nodes, string(record, "current_leaf_message_uuid"))

    def _nodes(self, messages: list[Record]) -> dict[str, Node]:
        """A message follows the one before it in the list, unless it has a link that leads somewhere."""
        named = {string(it, "uuid") or str(number): it for number, it in enumerate(messages)}
        has_links = any(string(it, _PARENT) in named for it in messages)
        nodes, previous = {_ROOT: Node(None)}, _ROOT
        for name, message in named.items():
            link = string(message, _PARENT) or _ROOT
            is_linked = has_links and _PARENT in message and (link == _ROOT or link in named)
            role, at = _ROLES.get(string(message, "sender")), self.moment(message.get("created_at"))
            text = _text_of(message, role) if role else ""
            is_unknown = not (text or (role and _has_known_shape(message)))
            nodes[name], previous = Node(link if is_linked else previous, role or "user", text, at, is_unknown), name
        return nodes


def _has_known_shape(message: Record) -> bool:
    if its_blocks := objects(message.get("content")):
        return all(it.get("type") in _KNOWN_BLOCKS for it in its_blocks)
    return "text" in message or message.get("content") == []


def _text_of(message: Record, role: Role) -> str:
    """The flat `text` mixes in thinking and injected prompts, so it counts only where there are no blocks."""
    parts = blocks(message["content"], "text") if objects(message.get("content")) else [message]
    text = "\n\n".join(filter(None, (string(it, "text") for it in parts)))
    return without_memory(text) if role == "user" else _PLACEHOLDER.sub("", _THINKING.sub("", text)).strip()
