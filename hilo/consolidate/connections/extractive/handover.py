"""A handover by rule: a request is open until the agent's last word on it reports a result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import shorten

from hilo.consolidate.batch import Conversation, Part
from hilo.consolidate.connections.extractive.bullets import inline
from hilo.memory.credentials import redact
from hilo.rules.clauses import has, is_question, is_request, plain, starts
from hilo.rules.grammar import kind_of
from hilo.rules.prose import sentences
from hilo.rules.statements import MAX_SENTENCE_CHARS, typed_and_pasted
from hilo.rules.vocabulary import any_of
from hilo.text.terms import content_words

MAX_OPEN = 12
MAX_DONE = 6
_ITEM_CHARS = 400
_QUOTE_CHARS = 160
_WAITING = " No reply yet."
_NOTHING = "Nothing."
_LEFT_OUT = re.compile(r"Older open items left out: (\d+)\.")
_PUT_OFF = any_of("""todo, remind me, tomorrow, next week, later, still (?:need|needs|have) to, still to do, left to do,
    not (?:yet )?(?:done|finished), come back to, follow up""")
_UNFINISHED = any_of("""i will, let me(?! know), i am (?:going to|\\w+ing), under way, in progress, (?:could|can) not,
    unable, blocked, waiting (?:for|on), still (?:\\w+ing|fails?|needs?|open|to), not yet, have not, remains?,
    remaining, next step, left to do""")
_ACKNOWLEDGES = r"(?:noted|ok|okay|sure|got it|understood|will do|on it)\W*$"
_FINISHED = any_of("done, finished, fixed, merged, shipped, sent, resolved, completed?, passes, passed, added, booked")
_NOT_A_SUBJECT = content_words("asked agent reply yet no todo need still tomorrow later remind next week")


@dataclass
class _Lists:
    open: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    left_out: int = 0


def handover(conversation: Conversation) -> str:
    lists = _carried_over(conversation.handover)
    for asked, replies in _exchanges(conversation.parts):
        reply = _said(replies[-1]) if replies else []
        if asked is None:
            # The reply to a request that ended the batch before.
            if lists.open and lists.open[-1].endswith(_WAITING):
                _file(lists, lists.open.pop().removesuffix(_WAITING), reply, replied=True)
            _close_reported(lists, reply)
            continue
        said = _said(asked)
        _close_reported(lists, [*said, *reply])
        requests = [it for it in said if is_request(it) and not kind_of(it)]
        put_off = [it for it in said if has(_PUT_OFF, plain(it)) and len(content_words(it) - _NOT_A_SUBJECT) > 1]
        put_off = [it for it in put_off if not is_question(it) and (it in requests or has(r"\bstill\b", plain(it)))]
        lists.open += [f"{asked.at:%Y-%m-%d}: {_quoted([it])}" for it in put_off]
        if now := [it for it in requests if it not in put_off]:
            _file(lists, f"{asked.at:%Y-%m-%d}: {_quoted(now)}", reply, replied=bool(replies))
    return redact(_written(lists))


def _exchanges(parts: tuple[Part, ...]) -> Iterator[tuple[Part | None, list[Part]]]:
    asked: Part | None = None
    replies: list[Part] = []
    for part in parts:
        if part.role == "assistant":
            replies.append(part)
        elif part.role == "user" and (part.number or 1) == 1:
            if asked or replies:
                yield asked, replies
            asked, replies = part, []
    if asked or replies:
        yield asked, replies


def _said(part: Part) -> list[str]:
    own = [block.text for block in typed_and_pasted(part.text) if not block.pasted]
    return [it.strip() for text in own for it in sentences(text) if len(it) <= MAX_SENTENCE_CHARS]


def _file(lists: _Lists, request: str, reply: list[str], replied: bool) -> None:
    unfinished = [it for it in reply if has(_UNFINISHED, plain(it))]
    if not replied:
        lists.open.append(request + _WAITING)
    elif unfinished or (reply and (is_question(reply[0]) or starts(_ACKNOWLEDGES, plain(" ".join(reply[:2]))))):
        lists.open.append(f"{request} The agent: {_quoted(unfinished or reply)}")
    else:
        lists.done.append(f"{request} The agent: {_quoted(reply)}" if reply else request)


def _close_reported(lists: _Lists, said: list[str]) -> None:
    """Move to done what a later sentence names and calls finished."""
    for sentence in said:
        text = plain(sentence)
        if not has(_FINISHED, text) or has(rf"{_UNFINISHED}|\b(?:not|when|once|if)\b", text) or is_request(sentence):
            continue
        reported = content_words(sentence)
        for item in lists.open[-MAX_OPEN:]:
            request = item.partition(" The agent: ")[0].removesuffix(_WAITING)
            subject = content_words(re.sub(r"^[\d-]+: ", "", request)) - _NOT_A_SUBJECT
            if len(subject & reported) >= max(2, len(subject) * 0.6):
                lists.open.remove(item)
                lists.done.append(f"{request} Later: {_quoted([sentence])}")


def _carried_over(previous: str) -> _Lists:
    """The lists of the previous handover, whoever wrote it. Whatever is not under a Done heading counts as open."""
    lists = _Lists()
    items = lists.open
    for line in filter(None, map(str.strip, previous.splitlines())):
        item = re.sub(r"^[-*] ", "", line)
        if heading := re.fullmatch(r"#+ (.*)|\W*(open|done)\W*", line, re.IGNORECASE):
            items = lists.done if has(r"(?i)^\W*(?:done|finished|completed)", heading[1] or heading[2]) else lists.open
        elif left_out := _LEFT_OUT.fullmatch(item):
            lists.left_out = int(left_out[1][:9])
        elif item != _NOTHING:
            items.append(item)
    return lists


def _quoted(said: list[str]) -> str:
    return f"“{inline(shorten(' '.join(said), _QUOTE_CHARS, placeholder='…'))}”"


def _written(lists: _Lists) -> str:
    still_open, done = list(dict.fromkeys(lists.open)), list(dict.fromkeys(lists.done))
    left_out = lists.left_out + max(0, len(still_open) - MAX_OPEN)
    shown = [f"Older open items left out: {left_out}."] * bool(left_out) + still_open[-MAX_OPEN:]
    sections = {"Open": shown, "Done": done[-MAX_DONE:]}
    return "\n".join(
        f"## {title}\n" + "".join(f"- {item[:_ITEM_CHARS]}\n" for item in items or [_NOTHING])
        for title, items in sections.items()
    )
