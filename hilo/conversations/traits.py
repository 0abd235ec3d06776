"""What kind of thing a passage is, whatever is asked. English wording is only a hint; other languages get none."""

import re
from enum import IntFlag

from hilo.capture.steps.step import Step
from hilo.text.patterns import regex


class Trait(IntFlag):
    ANNOUNCES = 1  # the agent only says what it will do next
    EXPLAINS = 2  # it gives a cause, a fix or a decision
    PASTED = 4  # a log, a trace or code
    FAILED = 8  # a command that failed
    EDIT = 16
    GOES_ON = 32  # the prompt takes up what was just said
    PERSISTS = 64  # the prompt says that the last attempt did not help
    SPECIFIC = 128  # it names code, an address or a version


_ANNOUNCEMENT = regex(
    r"(?:^|(?<=[.!:] )|(?<=— ))(?:(?:Now|Next|First|Then|OK|Good|Great|Perfect)[,!.]? )?"
    r"(?:[Ll]et me|[Ll]et's|I need to (?:check|see|look|read)|I'll (?:check|look|read|start))"
    r"\b[^\n]{,200}?(?:[.:](?= )|$)",
    re.MULTILINE,
)
_ANNOUNCING = ("et me", "et's", "I need to", "I'll")  # a quick look that spares most passages the pattern
_LOOKS = regex(r"\b(?:check|look|see|read|verify|find|understand)\b")
_LEADS_IN = regex(r"(?:Now|Next|First)\b[^\n]*:\s*")
_EXPLANATION = regex(
    r"\b(?:because|caused?|causing|the (?:\w+ )?(?:issue|problem|reason|bug|culprit|solution)s? (?:is|was|were)"
    r"|fix(?:e[sd])?"
    r"|turn(?:s|ed) out|instead|rather than|so that|workaround|decided|never|always|prefer|since|this means)\b"
)
_GOES_ON = regex(
    r"(?:y(?:es|eah|ep)?|no(?:pe)?|ok(?:ay)?|sure|but|so|that|it|why|actually|instead|go ahead|do (?:it|that))\b",
    re.IGNORECASE,
)
_PERSISTENCE = regex(
    r"\b(?:still|same (?:error|issue|problem)|(?:did|does)(?:n['’]?t| not) (?:work|help|fix))\b", re.IGNORECASE
)
_SPECIFICS = regex(r"`[^`\n]+`|://|\.(?<=\d\.)\d")
_PLAIN_WORD = regex(r"(?<!\S)[*(\"]*[^\W\d_]+(?:['’-][^\W\d_]+)*[*)\".,:;!?]*(?!\S)|`[^`\n]{1,80}`")
_LEAST_SAID = 50  # characters beside an announcement


def traits_of(role: str, message: str, passage: str) -> int:
    found = {Trait.SPECIFIC: _SPECIFICS.search(passage) is not None}
    if role == "tool":
        step = Step.parse(message)
        found |= {Trait.EDIT: bool(step and step.kind == "edit"), Trait.FAILED: bool(step and step.failed)}
    elif role == "user":
        persists = _PERSISTENCE.search(passage) is not None
        is_pasted = 2 * sum(map(len, _PLAIN_WORD.findall(passage))) < len(passage) - passage.count(" ")
        goes_on = persists or _GOES_ON.match(passage) is not None
        found |= {Trait.PASTED: is_pasted, Trait.PERSISTS: persists, Trait.GOES_ON: goes_on}
    else:
        said = _ANNOUNCEMENT.sub("", passage) if any(it in passage for it in _ANNOUNCING) else passage
        says_little = len(said) < min(len(passage), _LEAST_SAID)
        found[Trait.ANNOUNCES] = says_little or _LEADS_IN.fullmatch(passage) is not None
    found[Trait.EXPLAINS] = role != "tool" and _EXPLANATION.search(passage.lower()) is not None
    return sum(trait.value for trait, holds in found.items() if holds)


def without_last_announcement(reply: str) -> str:
    """An agent's words without a closing "Let me check the logs." One that names code may tell something, and stays."""
    last = max(_ANNOUNCEMENT.finditer(reply), key=re.Match.start, default=None)
    is_idle = last and last.start() >= _LEAST_SAID and not reply[last.end() :].strip() and "`" not in last[0]
    return reply[: last.start()] if last and is_idle and _LOOKS.search(last[0]) else reply
