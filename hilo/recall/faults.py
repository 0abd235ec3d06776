"""What went wrong in a failed command, in a form that is the same when it goes wrong again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from hilo.capture.steps.step import Step
from hilo.text.patterns import regex

Cause = tuple[str, ...]

_WORD = regex(r"\w+")
_SHORTEST_ENDING = 4
# Times, places in files, folders and ids differ between two runs of one fault. Ports and status codes do not.
_PASSING = regex(
    r"\d{4}-\d\d-\d\d[T ]?[\d:._]*Z?|\b\d\d:\d\d:\d\d[.,\d]*|\b[\d.]+ ?(?:ms|s|sec|seconds)\b|\b0x\w+|\b\d{6,}\b"
    r"|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|(?<=[A-Za-z)]):\d{1,3}(?::\d+)?\b|(?<=[A-Za-z]):\d+:(?:\d+:?)?|\(\d+,\d+\)"
    r"|(?i:\b(?:line|column|pid|attempt|character) #?\d+)"
    r"|(?<![\w:/@.])/(?:tmp|var/folders)/\S+|(?<![\w:/@.])/(?:[\w.@+-]+/)+"
)
_SHELL = regex(r"\A(?:\S*/)?(?:\(eval\)|(?:ba|z|da)?sh):(?: ?\d+:)?")
_SAYS_NOTHING = frozenset(("e", "err", "error", "errors", "fatal", "failed", "failure", "npm", "code", "build", "run"))
# What runners and git add to any failure, whatever its cause.
_ONLY_REPORTS = regex(
    r"(?i)\bexit(?:ed)? (?:with )?(?:code|status|\()|non-zero (?:exit|code)|\*\*\* .*Error \d|ELIFECYCLE|_FIRST_FAIL"
    r"|\b(?:task|command|recipe|script|process|job|compilation|deployment)\b.{0,60}\b(?:failed|finished with)\W*$"
    r"|complete log|\b\d+ (?:errors?|problems?|issues?)\b|could not compile|aborting due to|for more information"
    r"|failed to push some refs|\bconflicts?\b.*\b(?:merge|commit)\b|could not apply"
    r"|^npm error (?:code|syscall|path|errno)"
)
_OF_A_TEST = regex(
    r"(?i:\bassert|\bexpected\b.*\b(?:got|received|to (?:be|equal))\b|\bexpect\(|\btests? failed|\btest result)"
    r"|\bFAIL(?:ED)?\b(?!:? *$)|\(fail\)|[✗×●] |\b[1-9]\d* (?:failed|failing|fail|failures?)\b|^not ok |^E {2,}"
    r"|_test\.go:\d+: "
)
_ASSERTS = regex(r"(?i)\bassert|\bexpect")
# These fail a test too, but their fix lies in the set-up and holds for the next time.
_OF_THE_SET_UP = regex(
    r"(?i)no module named|cannot find (?:module|package)|command not found|connection refused|ECONNREFUSED|EACCES"
    r"|(?:could not|cannot|unable to) connect|permission denied|already in use|EADDRINUSE|no such (?:table|column)"
    r"|(?:relation|database|role|table|column|executable)\b.*does(?: no|n')t exist|is not (?:set|installed|running)"
    r"|environment variable|shared (?:library|object)|ImproperlyConfigured"
)


@dataclass(frozen=True)
class Fault:
    # Each line that names a cause, under its lasting words.
    lines: dict[Cause, str]

    @classmethod
    def of(cls, step: Step) -> Self | None:
        """None for an ordinary test failure, and where no line says more than that something failed."""
        lines = [it for it in step.errors if not _ONLY_REPORTS.search(it)] if step.failed else []
        if any(map(_OF_A_TEST.search, (*step.errors, *step.printed))):
            lines = [it for it in lines if _OF_THE_SET_UP.search(it) and not _ASSERTS.search(it)]
        named = {cause: line for line in lines if len(cause := _cause(line)) > 1}
        return cls(named) if named else None

    @property
    def endings(self) -> list[Cause]:
        """For each cause, the words that any line with the same cause has."""
        return [cause[-_SHORTEST_ENDING:] for cause in self.lines]

    def is_same(self, other: "Fault") -> bool:
        """Whether most lines of both agree, or one fault has all the other's. Tools share some lines among faults."""
        ours, theirs = list(self.lines), list(other.lines)
        in_ours, in_theirs = sum(_is_among(it, theirs) for it in ours), sum(_is_among(it, ours) for it in theirs)
        return in_ours == len(ours) or in_theirs == len(theirs) or 3 * (in_ours + in_theirs) > 2 * len(ours + theirs)


def _cause(line: str) -> Cause:
    return tuple(
        it for it in _WORD.findall(_PASSING.sub(" ", _SHELL.sub("", line))) if it.casefold() not in _SAYS_NOTHING
    )


def _is_among(cause: Cause, others: Sequence[Cause]) -> bool:
    """Each program that passes an error on puts its own name in front, so the same ending is enough."""
    return any(
        cause == other or (shared >= _SHORTEST_ENDING and cause[-shared:] == other[-shared:])
        for other in others
        for shared in [min(len(cause), len(other))]
    )
