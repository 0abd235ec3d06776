"""The few lines of a command's output that tell how it went.

A line is kept for what it looks like, so whatever else a command happens to print is not stored.
"""

import re
from collections.abc import Collection

MAX_ERRORS, MAX_CONCLUSIONS = 6, 4
_SCANNED_AT_EACH_END = 30_000
_SCANNED_OF_A_LINE = 600
_OPENING_LINES, _CLOSING_LINES = 5, 15
_HINTS_OF_FAILURE = ("err", "exception", "fail", "fatal", "panic", "conflict", "not found", "***")
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)|[\x00-\x08\x0e-\x1f\x7f]")
# Compilers and test runners quote the source around a fault, and stack frames name places without saying what is wrong.
_SOURCE_OR_FRAME = re.compile(
    r"(?:\S+: |\[\S+\] )?(?:>? ?\d+ ?[|│]|[|│>$] |at \S.*:\d|File \".*\", line|from \S+:\d+:in |Traceback |LINE \d+:"
    r"|(?:raise|throw|return|assert|if|except|catch|const|let|var|def|import|hint:) |[-+]{1,3} |@@|//|# |[\w.]+ :?= "
    r"|[\w.]+\(.*\);?$)"
)
_POINTS_UP = re.compile(r"(?:\S+ )?[\^~]+$")
_NAMED_ERROR = (
    r"\b(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?:|\b(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?:|\bERR(?:!|_\w+)"
    r"|\b(?:ERROR|FATAL|CONFLICT|FAIL(?:ED)?)\b|\(fail\)|\bnpm error \S|command not found|: \*\*\* "
)
_SURE_ERROR = re.compile(rf"{_NAMED_ERROR}|\b[1-9]\d* (?:failed|failing|fail)\b")
_CAUSE = re.compile(
    rf"{_NAMED_ERROR}|\bE[A-Z]{{4,12}}:|^(?:\S+ )?\S+\.\w+:\d+(?::\d+)?:? \S+ |^E "
    r"|(?i:\b(?:can(?:no|')t|could(?: no|n')t|unable to|failed to|not found|no such|does(?: no|n')t|denied|refused"
    r"|timed out|invalid|unknown|unrecognized|unexpected|undefined|missing|already (?:exists|in use)|rejected"
    r"|unauthori[sz]ed|forbidden|not (?:permitted|allowed|installed|set|running)|segmentation fault|out of memory)\b)"
)
_SYMPTOM = re.compile(r"(?i)\b(?:errors?|fail(?:s|ed|ure)?|aborted|killed|panicked)\b|[✗✘×]")
# What a task runner says when its task fails names no cause.
_OF_A_RUNNER = re.compile(
    r"(?i)exited (?:with|\()|exit (?:code|status)|task failed|ELIFECYCLE|RECURSIVE_RUN|\*\*\* \[.*\] Error \d"
)
_NO_ERROR = re.compile(
    r"(?i)^(?:\S+ )?(?:[✓✔]|\(pass\)|ok |--- pass|=== run|warn)|(?-i:\bPASSED\b)|complete log of this run"
    r"|^(?!.*\b[1-9]\d* (?:error|fail)).*\b0 (?:error|fail)"
)
_COMMIT_OR_LINK = r"\[[^\]]+ [0-9a-f]{7,40}\] |(?:\S+ )?https?://\S+/(?:pull|pull-requests|merge_requests|issues)/\d+$"
_RESULT = re.compile(
    rf"^(?:{_COMMIT_OR_LINK}|\d+ files? changed|(?:Switched to|Successfully|HEAD is now at|Merge made by) "
    r"|[*+]? ?(?:\[new (?:branch|tag)\]|[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}) .*->"
    r"|test result: |Ran \d+ tests?|Tests run: |All checks passed|Success: |# (?:pass|fail) \d+$"
    r"|(?:added|removed) \d+ packages?|\d+ packages? installed|\+ @?[\w./-]+(?:@|==)\d[\w.+-]*$)"
    r"|\d (?:passed|failed|passing|failing|pass$|fail$|successful)"
    r"|\d (?:examples?,|tests?,|issues?[.:]$|problems? \(|errors?\b)"
)
# Each part of a build or a test run says this, so one such line is enough.
_FINISHED = re.compile(
    r"ok \S+ (?:[\d.]+s|\(cached\))$"
    r"|(?:\S+ ){0,2}(?i:built in|build (?:complete|succe)|compiled successfully|published|deployed)"
)
_VERSION = re.compile(
    r"(?:[\w.+()-]+[,:]? ){0,4}\"?(?:v|go)?\d+\.\d+(?:\.\d+)?(?:[-+][\w.]{1,20})?\"?,?(?: \S{1,30}){0,6}$"
)
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception)(?: \[\w+\])?: |\S+:\d+:in .*\([\w:]+Error\)$")
_OF_THE_SHELL = re.compile(r"(?:/\S*/)?(?:\(eval\)|(?:ba|z|da)?sh):(?:\d+:)? ")
_MAY_HOLD_A_SECRET = re.compile(r"(?i)=|\w{20}|token|secret|passw|\bkey\b")


def lines_of(output: str) -> list[str]:
    """The distinct lines near either end of the output, without colour, quoted source or stack frames."""
    lines = output.splitlines()
    if len(output) > 2 * _SCANNED_AT_EACH_END:
        lines = output[:_SCANNED_AT_EACH_END].splitlines()[:-1] + output[-_SCANNED_AT_EACH_END:].splitlines()[1:]
    cut = (line[:_SCANNED_OF_A_LINE] for line in lines)
    plain = [" ".join((line if line.isprintable() else _TERMINAL_CODE.sub("", line)).split()) for line in cut]
    points_up = [line.endswith(("^", "~")) and bool(_POINTS_UP.match(line)) for line in plain]
    # A line of source also follows a Python frame, and comes before a line of carets.
    unquoted = dict.fromkeys(
        line
        for before, line, points, is_marked in zip(["", *plain], plain, points_up, [*points_up[1:], 0], strict=False)
        if not (points or is_marked) and not (before.startswith('File "') and not _EXCEPTION.match(line))
    )
    return [line for line in unquoted if line and (not _SOURCE_OR_FRAME.match(line) or _RESULT.match(line))]


def may_show_failure(output: str) -> bool:
    """A quick look, which spares the output of most commands a search line by line."""
    lowered = (output[:_SCANNED_AT_EACH_END] + output[_SCANNED_AT_EACH_END:][-_SCANNED_AT_EACH_END:]).lower()
    return any(hint in lowered for hint in _HINTS_OF_FAILURE)


def ends_of(output: str) -> str:
    """The part of a successful command's output in which its conclusions stand."""
    lines = output.split("\n")
    middle = (it for it in lines[_OPENING_LINES:-_CLOSING_LINES] if it.startswith(("[", "http")))
    return "\n".join([*lines[:_OPENING_LINES], *middle, *lines[_OPENING_LINES:][-_CLOSING_LINES:]])


def reports_only(lines: list[str], programs: Collection[str], *, exceptions: bool) -> list[str]:
    """Of output that holds contents too, the lines that the shell or one of the programs surely wrote about itself."""
    own = (*(f"{program}: " for program in programs), *(("fatal: ",) if "git" in programs else ()))
    reports = (
        it for it in lines if it.startswith(own) or _OF_THE_SHELL.match(it) or (exceptions and _EXCEPTION.match(it))
    )
    return list(reports)[:MAX_ERRORS]


def commits_and_links(lines: list[str]) -> list[str]:
    return [line for line in lines if re.match(_COMMIT_OR_LINK, line)][:MAX_CONCLUSIONS]


def shows_failure(lines: list[str]) -> bool:
    return any(may_show_failure(line) and _SURE_ERROR.search(line) and not _NO_ERROR.search(line) for line in lines)


def errors(lines: list[str]) -> list[str]:
    """The first and last lines that name a cause, and while there is room those that only say that something failed."""
    suspects = [line for line in lines if (_SYMPTOM.search(line) or _CAUSE.search(line)) and not _NO_ERROR.search(line)]
    causes = [line for line in suspects if _CAUSE.search(line) and not _OF_A_RUNNER.search(line)]
    if not causes:
        causes = _last_words([line for line in lines if line not in suspects and not _NO_ERROR.search(line)])
    elif len(causes) > MAX_ERRORS:
        causes[MAX_ERRORS - 2 : -2] = []
    symptoms = [line for line in suspects if line not in causes and not _RESULT.search(line)]
    return sorted(causes + symptoms[: min(2, MAX_ERRORS - len(causes))], key=lines.index)


def _last_words(lines: list[str]) -> list[str]:
    """For a failure in words that no pattern knows, such as another language's: its last lines of plain prose."""
    prose = (line for line in lines if line.count(" ") > 1 or not line.isascii())
    return [line for line in prose if not (_MAY_HOLD_A_SECRET.search(line) or _RESULT.search(line))][-2:]


def conclusions(lines: list[str], *, versions: bool) -> list[str]:
    """The last lines that give totals, a commit, a link to a pull request or, if one was asked for, a version."""
    found = [line for line in lines if _RESULT.search(line) or (versions and _VERSION.match(line))]
    if len(found) > MAX_CONCLUSIONS:
        named = commits_and_links(found)
        found = sorted({*named, *found[len(named) - MAX_CONCLUSIONS or len(found) :]}, key=found.index)
    return found or [line for line in reversed(lines) if _FINISHED.match(line)][:1]
