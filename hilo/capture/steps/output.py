"""The few lines of a command's output that tell how it went.

Lines are kept for what they look like, never for where they stand, so what a command happens to print is not stored.
"""

import re
from collections.abc import Collection

MAX_ERRORS, MAX_CONCLUSIONS = 6, 5
_SCANNED_AT_EACH_END = 30_000
_SCANNED_OF_A_LINE = 600
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)|[\x00-\x08\x0e-\x1f\x7f]")
# Compilers and test runners quote the source around a fault, and stack frames name places without saying what is wrong.
_SOURCE_OR_FRAME = re.compile(
    r"(?:\S+:\s+|\[\S+\]\s+)?(?:>?\s*\d+\s*[|│]|[|│>$] |at \S+.*:\d|File \".*\", line|from \S+:\d+:in |Traceback "
    r"|(?:raise|throw|return|assert|if|except|catch|const|let|var|def|import|hint:) |[-+]{1,3}[ \t]|@@|//|# )"
)
_NAMED_ERROR = (
    r"\b(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?:|\b(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?:|\bERR(?:!|_\w+)"
    r"|\b(?:ERROR|FATAL|CONFLICT)\b|\bnpm error \S|command not found|: \*\*\* "
)
_SURE_ERROR = re.compile(rf"{_NAMED_ERROR}|\bFAIL(?:ED)?\b|\(fail\)|\b[1-9]\d* (?:failed|failing|fail)\b")
_CAUSE = re.compile(
    rf"{_NAMED_ERROR}|\bE[A-Z]{{4,12}}:|^(?:\S+ )?\S+\.\w+:\d+(?::\d+)?: |^E {{2,}}"
    r"|(?i:\b(?:can(?:no|')t|could(?: no|n't)t?|unable to|failed to|not found|no such|does(?: no|n')t|denied|refused"
    r"|timed out|invalid|unknown|unrecognized|unexpected|undefined|missing|already (?:exists|in use)|rejected"
    r"|unauthori[sz]ed|forbidden|not (?:permitted|allowed|installed|set|running)|segmentation fault|out of memory)\b)"
)
_SYMPTOM = re.compile(r"(?i)\b(?:errors?|fail(?:s|ed|ure)?|aborted|killed|panicked)\b|[✗✘×]")
_ALL_WELL = re.compile(r"(?i)^(?:\S+ )?(?:[✓✔]|\(pass\)|ok |--- pass|=== run|warn)|\b0 (?:errors?|fail)|\bpassed$")
_CONCLUSION = re.compile(
    r"^\[[^\]]+ [0-9a-f]{7,40}\] |^\d+ files? changed|^(?:Switched to|Successfully|HEAD is now at|Merge made by) "
    r"|^[*+]? ?(?:\[new (?:branch|tag)\]|[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}) .*->"
    r"|^(?:\S+ )?https?://\S+/(?:pull|pull-requests|merge_requests|issues|releases/tag)/v?\d[\w.-]*$"
    r"|\b\d+ (?:passed|failed|passing|failing|pass|fail|successful|examples?,|issues?[.:]$|problems? \(|errors?\b)"
    r"|^(?:ok|FAIL) \S+ (?:[\d.]+s|\(cached\))|^test result: |^Ran \d+ tests?|^Tests run: "
    r"|^(?:All checks passed|Success:)"
    r"|^(?:\S+ ){0,2}(?i:built in|build (?:complete|succe)|compiled successfully|published|deployed)"
    r"|^(?:added|removed) \d+ packages?|^\d+ packages? installed|^\+ @?[\w./-]+(?:@|==)\d[\w.+-]*$"
    r"|^(?:[\w.+-]+,? ){0,3}(?:v|go)?\d+\.\d+\.\d+(?:[-+][\w.]{1,20})?(?: \S{1,30}){0,3}$"
)
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception)(?: \[\w+\])?: |\S+:\d+:in .*\([\w:]+Error\)$")
_OF_THE_SHELL = re.compile(r"(?:/\S*/)?(?:\(eval\)|(?:ba|z|da)?sh):|(?:fatal|error): ")
_COMMIT_OR_LINK = re.compile(r"\[[^\]]+ [0-9a-f]{7,40}\] |https?://\S+/(?:pull|merge_requests)/\d+$")


def lines_of(output: str) -> list[str]:
    """The distinct lines near either end of the output, without colour, quoted source or stack frames."""
    lines = output.splitlines()
    if len(output) > 2 * _SCANNED_AT_EACH_END:
        lines = output[:_SCANNED_AT_EACH_END].splitlines()[:-1] + output[-_SCANNED_AT_EACH_END:].splitlines()[1:]
    plain = dict.fromkeys(" ".join(_TERMINAL_CODE.sub("", line[:_SCANNED_OF_A_LINE]).split()) for line in lines)
    return [line for line in plain if line and (not _SOURCE_OR_FRAME.match(line) or _CONCLUSION.match(line))]


def reports_only(lines: list[str], programs: Collection[str], *, exceptions: bool) -> list[str]:
    """Of output that holds contents too, the lines that the shell or one of the programs surely wrote about itself."""
    own = tuple(f"{program}: " for program in programs)
    return [
        line
        for line in lines
        if line.startswith(own) or _OF_THE_SHELL.match(line) or (exceptions and _EXCEPTION.match(line))
    ]


def commits_and_links(lines: list[str]) -> list[str]:
    return [line for line in lines if _COMMIT_OR_LINK.match(line)][:MAX_CONCLUSIONS]


def shows_failure(lines: list[str]) -> bool:
    return any(_SURE_ERROR.search(line) and not _ALL_WELL.search(line) for line in lines)


def errors(lines: list[str]) -> list[str]:
    """The first lines that name a cause, and while there is room those that only say that something failed."""
    suspects = [line for line in lines if not _ALL_WELL.search(line)]
    chosen = [line for line in suspects if _CAUSE.search(line)]
    if len(chosen) > MAX_ERRORS:
        chosen[MAX_ERRORS - 2 : -2] = []
    chosen += [line for line in suspects if _SYMPTOM.search(line) and line not in chosen][: MAX_ERRORS - len(chosen)]
    return sorted(chosen, key=suspects.index)


def last_words(lines: list[str]) -> list[str]:
    """For a failure in words that no pattern knows, such as another language's: its last lines of plain prose."""
    return [line for line in lines if "=" not in line and (line.count(" ") > 1 or not line.isascii())][-2:]


def conclusions(lines: list[str]) -> list[str]:
    """The last lines that give totals, a version, a commit or a link to a pull request."""
    return [line for line in lines if _CONCLUSION.search(line)][-MAX_CONCLUSIONS:]
