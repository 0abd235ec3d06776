"""Short quotations from a message, on one line, without its tables and markup and with little of its code."""

import re

from hilo.recall.frames import one_line
from hilo.text.patterns import regex
from hilo.text.sentences import typed_sentences

_READ_CHARS, _CODE_CHARS = 6_000, 90
_CODE_BLOCK = regex(r"^[ \t]*(```|~~~)[^\n]*(.*?)(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
_NO_PROSE = regex(r"\||[-=*_─]{3,}$")
_BULLET = regex(r"(?:[-*+>]|\d+[.)]) +")
_HEADING = regex(r"#+ +")
_ANNOUNCEMENT = regex(
    r"(?i)(?:(?:now|next|first|ok|okay),? )?(?:let me(?! know)|let's|i'll|i will|i'm going to|i need to)\b|now\b.*:$"
)
_FILLER = regex(
    r"(?i)(?:done|all (?:done|set)|perfect|great|excellent|good|sure|ok|okay|you're (?:\w+ )?right)\W*$"
    r"|here(?:'s| is| are) (?:a |the )?(?:summary|what)\b"
)
# A short report that the checks pass opens many a reply, and says nothing of the work.
_ALL_WELL = regex(
    r"(?i)(?=[^,:;—]{0,50}$)(?:.*\b(?:build|typecheck|test|lint|package|task|check)\w* )?(?:are |is |all )?"
    r"(?:pass(?:e[sd])?|clean(?:ly)?|green|complete|(?:built )?successful(?:ly)?|succeed(?:s|ed)"
    r"|looks good|makes sense)\W*$"
)
_BOLD = regex(r"(?<![\w/*])\*\*(?![\s/])(.+?)\*\*")
_COURTESY = regex(r"(?i)\b(?:anything else|any (?:other )?questions|how can i help|what would you like)")


def opening(text: str, room: int) -> str:
    return _within(_sentences(text[:_READ_CHARS], with_headings=True), room)


def finding(text: str, room: int) -> str:
    """The opening of a reply, less what only cheers, asks or announces the next step."""
    said = [it for it in _sentences(text[:_READ_CHARS]) if not (_FILLER.match(it) or _ANNOUNCEMENT.match(it))]
    stated = [it for it in said if not it.endswith("?")]
    return _within([it for it in stated if not _ALL_WELL.match(it)] or stated, room)


def announces(text: str) -> bool:
    """Whether the reply ends by saying what the agent is about to do."""
    return any(map(_ANNOUNCEMENT.match, _sentences(_ending(text))[-1:]))


def passage_at(text: str, pattern: re.Pattern[str], room: int) -> str:
    """The first sentence of the reply's end that has the pattern, with what it introduces."""
    sentences = _sentences(_ending(text), with_headings=True)
    for place, sentence in enumerate(sentences):
        if pattern.search(sentence):
            return _within(sentences[place : None if sentence.endswith(":") else place + 1], room)
    return ""


def closing_question(text: str, room: int) -> str:
    asked = [it for it in _sentences(_ending(text))[-2:] if it.endswith(("?", "？")) and not _COURTESY.search(it)]
    return _within(asked, room)


def _ending(text: str) -> str:
    return _CODE_BLOCK.sub("", text)[-_READ_CHARS:]


def _sentences(text: str, with_headings: bool = False) -> list[str]:
    found = list[str]()
    inline = _CODE_BLOCK.sub(lambda block: f"`{one_line(block[2], _CODE_CHARS)}`", text)
    for written in _BOLD.sub(r"\1", inline).split("\n"):
        line = written.strip().removesuffix("\\")
        if heading := _HEADING.match(line):
            found += [f"{line[heading.end() :].rstrip(':')}:"] * with_headings
        elif line and not _NO_PROSE.match(line):
            bullet = _BULLET.match(line)
            line = line[bullet.end() :] if bullet else line
            found += (
                it.strip() for it in typed_sentences(line if line[-1:] in ".:;,!?。？" or not bullet else f"{line};")
            )
    return list(filter(None, found))


def _within(sentences: list[str], room: int) -> str:
    """Whole sentences, unless that would leave most of the room empty."""
    text = settled = ""
    for sentence in sentences:
        if len(text := f"{text} {sentence}".strip()) > room:
            return settled.rstrip(";") if len(settled) > room // 2 else one_line(text, room)
        settled = settled if sentence.endswith(":") else text
    return text.rstrip(";:")
