"""What kind of thing a passage is, whatever is asked. English wording is only a hint; other languages get none."""

import re
from enum import IntFlag

from hilo.capture.steps.step import Step


class Trait(IntFlag):
    ANNOUNCES = 1  # the agent only says what it will do next
    EXPLAINS = 2  # it gives a cause, a fix or a decision
    PASTED = 4  # a log, a trace or code
    FAILED = 8  # a command that failed
    EDIT = 16
    GOES_ON = 32  # the prompt takes up what was just said


_ANNOUNCEMENT = re.compile(
    r"(?:^|(?<=[.!:] )|(?<=— ))(?:(?:Now|Next|First|Then|OK|Good|Great|Perfect)[,!.]? )?"
    r"(?:[Ll]et me|[Ll]et's|I need to (?:check|see|look|read)|I'll (?:check|look|read|start))"
    r"\b[^\n]{,200}?(?:[.:](?= )|$)",
    re.MULTILINE,
)
_LOOKS = re.compile(r"\b(?:check|look|see|read|verify|find|understand)\b")
_LEADS_IN = re.compile(r"(?:Now|Next|First)\b[^\n]*:\s*")
_EXPLANATION = re.compile(
    r"\b(?:because|caused?|causing|the (?:\w+ )?(?:issue|problem|reason|bug|culprit|solution)s? (?:is|was|were)"
    r"|fix(?:e[sd])?"
    r"|turn(?:s|ed) out|instead|rather than|so that|workaround|decided|never|always|prefer|since|this means)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"^(?:y(?:es|eah|ep)?|no(?:pe)?|ok(?:ay)?|sure|but|so|that|it|why|actually|instead|go ahead|do (?:it|that))\b"
    r"|\b(?:still|again|same (?:error|issue|problem)|(?:did|does)(?:n['’]?t| not) (?:work|help|fix))\b",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"(?<!\S)[*(\"]*[^\W\d_]+(?:['’-][^\W\d_]+)*[*)\".,:;!?]*(?!\S)|`[^`\n]{1,80}`")
_LEAST_SAID = 50  # characters beside an announcement


def traits_of(role: str, message: str, passage: str) -> int:
    if role == "tool":
        step = Step.parse(message)
        return 0 if step is None else Trait.EDIT if step.kind == "edit" else Trait.FAILED if step.failed else 0
    found = Trait.EXPLAINS.value if _EXPLANATION.search(passage) else 0
    if role == "user" and 2 * sum(map(len, _PLAIN_WORD.findall(passage))) < len(passage) - passage.count(" "):
        found += Trait.PASTED
    if role == "user":
        return found + Trait.GOES_ON * bool(_GOES_ON.search(passage))
    said = _ANNOUNCEMENT.sub("", passage)
    return found + Trait.ANNOUNCES * bool(len(said) < min(len(passage), _LEAST_SAID) or _LEADS_IN.fullmatch(passage))


def without_last_announcement(reply: str) -> str:
    """An agent's words without a closing "Let me check the logs." One that names code may tell something, and stays."""
    last = max(_ANNOUNCEMENT.finditer(reply), key=re.Match.start, default=None)
    is_idle = last and last.start() >= _LEAST_SAID and not reply[last.end() :].strip() and "`" not in last[0]
    return reply[: last.start()] if last and is_idle and _LOOKS.search(last[0]) else reply
