"""One event of an OpenClaw transcript, which has the same form in files and in the store."""

import re
from zoneinfo import ZoneInfo

from hilo.capture.reader import Utterance
from hilo.capture.readers.injected import tagged
from hilo.capture.readers.lines import Position
from hilo.capture.readers.openclaw.envelopes import is_scheduled, unwrapped
from hilo.capture.readers.records import (
    Record,
    UnknownRecordError,
    inner,
    names_a_speaker,
    string,
    texts,
    unknown_shape,
)
from hilo.capture.readers.times import moment
from hilo.capture.storable import digest

_NOT_SPEECH = ("toolResult", "tool", "system", "custom", "bashExecution", "compactionSummary", "branchSummary")
_BOOKKEEPING = ("custom", "custom_message", "compaction", "branch_summary")
_THINKING = tagged("think", "thinking")
_DIRECTIVES = re.compile(r"\[\[\s*(reply_to[^\]\n]{0,200}|audio_as_voice)\]\]|</?final>")


def parse_event(event: Record, position: Position, zone: ZoneInfo) -> Utterance | None:
    """The message in an event, if any. The caller puts the session's key in `position.notes["key"]`."""
    kind, notes = event.get("type"), position.notes
    if "subagent" in notes or ":subagent:" in notes["key"]:
        position.last_message_line = position.newlines + 1  # its silence is no sign of a changed format
    elif kind == "session":
        position.session_folder = string(event, "cwd")
    elif kind == "message" or (kind is None and "message" in event):
        return _message(event, position, zone)
    elif kind not in _BOOKKEEPING and names_a_speaker(event, depth=2):
        raise unknown_shape()
    elif not isinstance(kind, str):
        raise UnknownRecordError
    return None


def _message(event: Record, position: Position, zone: ZoneInfo) -> Utterance | None:
    message = inner(event, "message")
    if (role := message.get("role")) in _NOT_SPEECH or message.get("display") is False:
        return None
    at = moment(message.get("timestamp"), zone) or moment(event.get("timestamp"), zone)
    if role not in ("user", "assistant") or not at:
        raise unknown_shape()
    written = "\n\n".join(texts(message.get("content")))
    if role == "user":
        text, sender = _prompt(message, written, position.notes)
    else:
        text, sender = _reply(message, written, position.notes), None
    if not text:
        return None
    return Utterance(
        id=digest(role, at.isoformat(), sender or "", written)[:16],
        conversation=position.notes["key"].partition(":run:")[0],  # each run of a cron job has a key of its own
        role=role,
        text=text,
        at=at,
        folder=position.session_folder,
        user=sender,
        line=position.newlines + 1,
    )


def _prompt(message: Record, written: str, notes: dict[str, str]) -> tuple[str, str | None]:
    text, sender = unwrapped(written)
    notes.pop("reply", None)
    if text.startswith("[Subagent Context]"):
        notes["subagent"] = ""
    by_machine = inner(message, "provenance").get("kind") not in (None, "external_user") and not is_scheduled(text)
    # A hook session's prompts are incoming mail and webhooks.
    if by_machine or "subagent" in notes or ":hook:" in notes["key"]:
        return "", None
    details = message | inner(message, "__openclaw")
    names = (string(details, key) for key in ("senderName", "senderUsername", "senderLabel", "senderId"))
    return text, next(filter(None, names), sender)


def _reply(message: Record, written: str, notes: dict[str, str]) -> str:
    text = _DIRECTIVES.sub("", _THINKING.sub("", written)).strip()
    if not text or message.get("model") == "gateway-injected" or message.get("stopReason") == "error":
        return ""
    # A mirror records what was sent to a channel: the reply once more, or the only copy of what a tool sent.
    before, notes["reply"] = notes.get("reply"), digest(text)[:8]
    return "" if message.get("model") == "delivery-mirror" and before == notes["reply"] else text
