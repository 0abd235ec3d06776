"""Saying in one line what a conversation was about, from how it opens. No model is asked."""

import re
from collections.abc import Sequence
from textwrap import shorten

from hilo.capture.messages import Message
from hilo.capture.steps.step import Step
from hilo.memory.phrases import MARK
from hilo.text.patterns import regex
from hilo.text.sentences import typed_sentences
from hilo.text.terms import content_words

MAX_CHARS = 100
_OPENINGS_TRIED = 6
# "Continue" and "yes, do it" have fewer.
_FEWEST_WORDS = 2
# A sentence this short often only leads up to the request.
_SHORT_CHARS = 70
_PLAN = regex(r"(?:Plan, approved by the owner|Implement the following plan):\s*")
_TITLE = regex(r"^#{1,3} +(?:Plan: *)?(.+)", re.MULTILINE)
_PASTED = regex(r"```.*?(?:```|\Z)|<([a-z][\w-]*)[^<>]*>.*?</\1>|^>[^\n]*|\[Image[^\]\n]*\]", re.DOTALL | re.MULTILINE)
_POLITE = regex(
    r"^(?:(?:hi|hey|hello|ok|okay|so|now|please|(?:can|could|would) you|(?:good )?morning(?! ))(?:[ ,!.]+|$))+",
    re.IGNORECASE,
)
_READ_CHARS = 6_000


def subject_of(messages: Sequence[Message], title: str | None = None) -> str:
    """The host's title, or the first request that names something, or the first commit, or whatever was said first."""
    if title and MARK not in title:
        return _fitted(title)
    requests = [it.text for it in messages if it.role == "user" or _PLAN.match(it.text)][:_OPENINGS_TRIED]
    replies = [it.text for it in messages if it.role == "assistant"][:_OPENINGS_TRIED]
    lines = [line for text in (*requests, *commits_of(messages)[:1], *replies) if (line := _gist(text[:_READ_CHARS]))]
    line = next((it for it in lines if len(content_words(it)) >= _FEWEST_WORDS), lines[0] if lines else "")
    return _fitted(line or (messages[0].text if messages else ""))


def commits_of(messages: Sequence[Message]) -> list[str]:
    """The subject lines of the commits that were made."""
    steps = (Step.parse(it.text) for it in messages if it.role == "tool")
    made = (
        it.message[0] for it in steps if it and it.message and it.outcome in ("ok", "ran") and "commit" in it.command
    )
    return list(dict.fromkeys(map(_fitted, made)))


def _gist(text: str) -> str:
    if plan := _PLAN.match(text):
        text = title[1] if (title := _TITLE.search(text)) else text[plan.end() :]
    lines = (it.strip(" \t\r#*\\") for it in _PASTED.sub("\n", text).replace(MARK, "").split("\n"))
    gist = ""
    for sentence in typed_sentences(next(filter(None, (_POLITE.sub("", it) for it in lines)), "")):
        if len(gist) >= _SHORT_CHARS:
            break
        gist += sentence
    return gist.strip().rstrip(":.")


def _fitted(text: str) -> str:
    line = " ".join(text[:_READ_CHARS].split())
    # A script without spaces, or one long path, cannot be cut between words.
    by_words = shorten(line, MAX_CHARS, placeholder="…")
    return by_words if len(line) <= MAX_CHARS or len(by_words) > MAX_CHARS // 2 else f"{line[: MAX_CHARS - 1]}…"
