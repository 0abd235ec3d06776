"""One event of an OpenClaw transcript, which has the same form in files and in the store."""

import re
from zoneinfo import ZoneInfo

from hilo.capture.reader import Rewind, Utterance
from hilo.capture.readers import rewinds
from hilo.capture.readers.calls import Kept, OpenCalls
from hilo.capture.readers.injected import tagged
from hilo.capture.readers.lines import Found, Position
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
from hilo.hosts.openclaw import tools
from hilo.hosts.openclaw.envelopes import is_scheduled, unwrapped

_NOT_SPEECH = ("tool", "system", "custom", "bashExecution", "compactionSummary", "branchSummary")
_BOOKKEEPING = ("custom", "custom_message", "compaction", "branch_summary")
_THINKING = tagged("think", "thinking")
_DIRECTIVES = re.compile(r"\[\[\s*(reply_to[^\]\n]{0,200}|audio_as_voice)\]\]|</?final>")


def parse_event(event: Record, position: Position, zone: ZoneInfo, open_calls: OpenCalls) -> Found:
    """What an event holds. The caller puts the session's key in `position.notes["key"]`."""
    kind, notes = event.get("type"), position.notes
    if "subagent" in notes or ":subagent:" in notes["key"]:
        position.last_message_line = position.newlines + 1  # its silence is no sign of a changed format
    elif kind == "session":
        position.session_folder = string(event, "cwd")
    elif kind == "message" or (kind is None and "message" in event):
        return _message(event, position, zone, open_calls)
    elif kind not in _BOOKKEEPING and names_a_speaker(event, depth=2):
        raise unknown_shape()
    elif not isinstance(kind, str):
        raise UnknownRecordError
    return []


def _message(event: Record, position: Position, zone: ZoneInfo, open_calls: OpenCalls) -> Found:
    message = inner(event, "message")
    if (role := message.get("role")) in _NOT_SPEECH or message.get("display") is False:
        return []
    kept = tools.kept_of(message, open_calls, position) if role == "toolResult" else []
    if role == "toolResult" and not kept:
        return []
    at = moment(message.get("timestamp"), zone) or moment(event.get("timestamp"), zone)
    if role not in ("user", "assistant", "toolResult") or not at:
        raise unknown_shape()

    def utterance(it: Kept, sender: str | None = None, is_addition: bool = True) -> Utterance:
        return Utterance(
            id=it.name or digest(str(message.get("toolCallId")), at.isoformat())[:16],
            conversation=position.notes["key"].partition(":run:")[0],  # each run of a cron job has a key of its own
            role=it.role,
            text=it.text,
            at=at,
            folder=position.session_folder,
            user=sender,
            line=position.newlines + 1,
            is_addition=is_addition,
        )

    if role == "toolResult":
        return list(map(utterance, kept))
    written = "\n\n".join(texts(message.get("content")))
    if role == "user":
        text, sender = _prompt(message, written, position.notes)
    else:
        open_calls.open(event, position)
        text, sender = _reply(message, written, position.notes), None
        position.notes["replied"] = str(position.newlines + 1)
    if not text:
        is_announcement = inner(message, "provenance").get("kind") == "inter_session"
        return list(map(utterance, tools.reports_in(written))) if is_announcement else []
    name = digest(role, at.isoformat(), sender or "", written)[:16]
    rewound = _at_prompt(event, name, position) if role == "user" else []
    return [*rewound, utterance(Kept(role, text, name), sender, is_addition=False)]


def _at_prompt(event: Record, name: str, position: Position) -> list[Rewind]:
    """OpenClaw also branches by itself, to pass over a prompt that got no reply. That prompt is not taken back."""
    position.edited = []
    found = rewinds.at_prompt(position, parent, name) if (parent := string(event, "parentId")) else []
    return [Rewind(lines) for lines in found if int(position.notes.get("replied", -1)) in lines]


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
