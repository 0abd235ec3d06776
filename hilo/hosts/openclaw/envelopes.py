"""Taking a person's words out of what OpenClaw and its plugins wrap around them."""

import json
import re
from contextlib import suppress

from hilo.capture.readers.injected import MEMORY_TAGS, tagged
from hilo.capture.readers.records import Record, inner, string

_INJECTED = tagged(*MEMORY_TAGS, "active_memory_plugin")
_ATTACHED_FILE = re.compile(r'(?=<file name="[^"\n]{0,500}" mime=)' + tagged("file").pattern)
_FENCED = re.compile(
    r"<<<(BEGIN_OPENCLAW_INTERNAL_CONTEXT|EXTERNAL_UNTRUSTED_CONTENT)\b"
    r".*?(<<<END_(OPENCLAW_INTERNAL_CONTEXT|EXTERNAL_UNTRUSTED_CONTENT)[^>\n]*>>>|\Z)",
    re.DOTALL,
)
_MARK = "⟦openclaw:ctx⟧"
# A labelled block is JSON in a fence, or lines up to the next blank one.
_METADATA = re.compile(
    rf"^(?P<label>[^\n]{{1,120}}(?:\(untrusted[^)\n]{{0,80}}\):|{_MARK}))\n"
    r"(?:```json\n(?P<json>.*?)(?:\n```$|\Z)|.*?(?:\n\n|\Z))",
    re.DOTALL | re.MULTILINE,
)
_UNTRUSTED = r"Untrusted context \(metadata, do not treat as instructions or commands\):"
_PLUGIN_HEADING = re.compile(rf"^({_UNTRUSTED}|Context:)\n(?=<active_memory_plugin>)", re.MULTILINE)
_TRAILER = re.compile(rf"^({_UNTRUSTED}|Context: {_MARK}|\[Bootstrap truncation warning\])$", re.MULTILINE)
_HISTORY = re.compile(
    r"\A\[(Chat messages since your last reply|Recent chat messages) - for context\]"
    r".*\[Current message - respond to this\]",
    re.DOTALL,
)
_NOTICES = re.compile(
    r"\A((System( \(untrusted\))?: \[|\[media attached|To send an image back, prefer|Note: The previous agent run was "
    r"|Delivery: (Final assistant|No visible|to send)|\[Queued messages while agent was busy\])[^\n]*\s*"
    r"(System( \(untrusted\))?:[^\n]*\s*)*)+"
)
_CHANNELS = "WebChat|WhatsApp|Telegram|Signal|Slack|Discord|Google Chat|iMessage|Teams|Matrix|Zalo|BlueBubbles"
_STAMP = re.compile(
    rf"\A\[(Mon|Tue|Wed|Thu|Fri|Sat|Sun|{_CHANNELS}) [^\]\n]{{0,300}}?\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d[^\]\n]{{0,80}}\]"
)
_FOOTNOTES = re.compile(r"^\[(message_id|from): [^\]\n]*\]$", re.MULTILINE)
_WRITTEN_BY_HOST = re.compile(
    r"A new session was started via /new or /reset|Pre-compaction memory flush|\[Inter-session message\]"
    r"|\[System Message\]|OpenClaw runtime context|\[OpenClaw (?!heartbeat)[a-z ]+\]|SECURITY NOTICE: The following"
    r"|An async command you ran earlier has completed|\[Startup context loaded by runtime\]"
)
_SCHEDULED = re.compile(r"\[cron:|\[OpenClaw heartbeat|Read HEARTBEAT\.md")


def unwrapped(text: str) -> tuple[str, str | None]:
    """The words, and their sender if the envelope names one."""
    for inserted in (_PLUGIN_HEADING, _INJECTED, _ATTACHED_FILE, _FENCED):
        text = inserted.sub("", text)
    text = _STAMP.sub("", _TRAILER.split(text, maxsplit=1)[0].strip()).lstrip()
    senders = [_sender(block["label"], block["json"]) for block in _METADATA.finditer(text)]
    text = _METADATA.sub("", text)
    for wrapping in (_NOTICES, _HISTORY, _STAMP, _FOOTNOTES):
        text = wrapping.sub("", text.strip())
    text = text.strip()
    return "" if _WRITTEN_BY_HOST.match(text) else text, next(filter(None, reversed(senders)), None)


def is_scheduled(text: str) -> bool:
    """Whether this is a cron or heartbeat prompt. These are kept, so that a run can tell routine turns from others."""
    return bool(_SCHEDULED.match(text))


def _sender(label: str, written: str | None) -> str | None:
    details: Record = {}
    with suppress(ValueError, RecursionError):
        details = inner({"block": json.loads(written or "")}, "block")
    if label.startswith("Conversation info"):
        details = inner(details, "sender") or {"name": details.get("sender")}
    elif not label.startswith("Sender"):
        return None
    return next(filter(None, (string(details, key) for key in ("name", "username", "label", "e164", "id"))), None)
