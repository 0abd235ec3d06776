"""ChatGPT's data export."""

import re
from typing import ClassVar

from hilo.capture.readers.injected import without_memory
from hilo.capture.readers.records import Record, inner, parsed, string
from hilo.hosts.exports.chat import Chat, Node
from hilo.hosts.exports.json_items import ANY, PLAIN, Fields
from hilo.hosts.exports.reader import CHATGPT, ExportReader

_HIDING = ("is_visually_hidden_from_conversation", "is_user_system_message", "is_thinking_preamble_message")
_MESSAGE: Fields = {
    **dict.fromkeys(("create_time", "recipient", "channel"), PLAIN),
    "author": {"role": PLAIN},
    "content": {"content_type": PLAIN, "parts": {"content_type": PLAIN, "text": PLAIN}},
    "metadata": dict.fromkeys(_HIDING, PLAIN),
}
_SPEECH = ("text", "multimodal_text")
_NO_SPEECH = re.compile(
    r"thoughts|reasoning_recap|code|execution_output|system_error|tether_.*|.*_editable_context", re.DOTALL
)
# A widget is U+E200, its kind and arguments parted by U+E202, and U+E201. An older citation is 【4†source】.
_WIDGET = re.compile(" ?(?:\ue200([^\ue200\ue201]*)\ue201|【[^【】†]{1,20}†[^【】]{0,200}】)|[\ue200-\ue206]")


class ChatGptReader(ExportReader):
    kind = CHATGPT
    fields: ClassVar[Fields] = {
        **dict.fromkeys(("conversation_id", "id", "title", "create_time", "update_time", "current_node"), PLAIN),
        "mapping": {ANY: {"parent": PLAIN, "message": _MESSAGE}},
    }

    def chat(self, record: Record) -> Chat | None:
        mapping = inner(record, "mapping")
        nodes = {name: self._node(inner(mapping, name)) for name in mapping}
        name = string(record, "conversation_id") or string(record, "id")
        started_at = (
            self.moment(record.get("create_time"))
            or min((it.at for it in nodes.values() if it.at), default=None)
            or self.moment(record.get("update_time"))
        )
        if not (name and started_at and isinstance(record.get("mapping"), dict)):
            return None
        return Chat(name, string(record, "title"), started_at, nodes, string(record, "current_node"))

    def _node(self, node: Record) -> Node:
        parent, message = string(node, "parent"), inner(node, "message")
        role, at = inner(message, "author").get("role"), self.moment(message.get("create_time"))
        if not message or role in ("system", "tool") or not _may_be_speech(message):
            return Node(parent, at=at)
        kind, parts = map(inner(message, "content").get, ("content_type", "parts"))
        if role not in ("user", "assistant") or kind not in _SPEECH or not isinstance(parts, list):
            return Node(parent, at=at, is_unknown=True)
        text = _text_of(parts)
        return Node(parent, role, without_memory(text) if role == "user" else _WIDGET.sub(_in_words, text).strip(), at)


def _may_be_speech(message: Record) -> bool:
    return (
        not _NO_SPEECH.fullmatch(string(inner(message, "content"), "content_type") or "")
        # Any other recipient is a tool, and these channels are the model's thinking.
        and message.get("recipient") in (None, "all")
        and message.get("channel") not in ("analysis", "commentary")
        and not any(inner(message, "metadata").values())
    )


def _text_of(parts: list[object]) -> str:
    """What was typed or spoken, without the pictures and files beside it."""
    texts = (
        it.get("text") if isinstance(it, dict) and it.get("content_type") == "audio_transcription" else it
        for it in parts
    )
    return "\n\n".join(it for it in texts if isinstance(it, str) and it)


def _in_words(widget: re.Match[str]) -> str:
    """A name or a link is part of its sentence. Citations, pictures and the like are not."""
    space = " " * widget[0].startswith(" ")
    match (widget[1] or "").split("\ue202"):
        case ["entity", about, *_]:
            names = parsed(about)
            return space + (str(names[1]) if isinstance(names, list) and len(names) > 1 else about)
        case ["url", label, address] if address.startswith("http"):
            return f"{space}[{label}]({address})"
        case ["url" | "link_title", label, *_]:
            return space + label
    return ""
