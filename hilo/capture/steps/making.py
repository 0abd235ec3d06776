"""Making a step from what a host recorded of a command or an edit."""

import re
from collections.abc import Iterable

from hilo.capture.steps import output, programs, shell
from hilo.capture.steps.step import Outcome, Step
from hilo.text.private import without_private

MAX_COMMAND_CHARS, MAX_LINE_CHARS, MAX_MESSAGE_LINES, MAX_PATHS = 500, 240, 8, 30
_NO_SUCH_PROGRAM = 127
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_TRAILER = re.compile(r"(?i)co-authored-by:|signed-off-by:|\W*generated with |#+ |- \[[ x]\] ")


def of_command(
    command: str, outcome: Outcome, printed: str = "", exit_code: int | None = None, purpose: str = ""
) -> Step | None:
    """The step for a command and all that it printed; None if the command only read or listed."""
    line = shell.parse(without_private(command))
    if exit_code != _NO_SUCH_PROGRAM and all(map(programs.only_looks, line.invocations)):
        return None
    # Lines are picked and cut below, which would part private text from its tags.
    printed, purpose = without_private(printed), without_private(purpose)
    may_hide = (outcome == "ran" or (outcome == "ok" and line.hides_failure)) and output.may_show_failure(printed)
    telling = printed if may_hide or outcome == "failed" else output.ends_of(printed)
    lines = output.lines_of(telling) if outcome not in ("declined", "started") else []
    # A program that fails says why in place of what it was asked to show.
    shows = programs.prints_contents if outcome == "failed" else programs.may_print_contents
    if any(map(shows, line.invocations)):
        acting = [it for it in line.invocations if not programs.only_looks(it)]
        concluded = output.commits_and_links(lines) if any(it.program in ("git", "gh") for it in acting) else []
        scripted = any(programs.is_inline_script(it) or programs.is_named_to_show(it) for it in line.invocations)
        reports = output.reports_only(lines, {it.program for it in line.invocations}, exceptions=scripted)
        errors = reports if outcome == "failed" else []
    else:
        outcome = "failed" if may_hide and output.shows_failure(lines) else outcome
        errors = output.errors(lines) if outcome == "failed" else []
        versions = any(map(programs.asks_for_a_version, line.invocations))
        concluded = [it for it in output.conclusions(lines, versions=versions) if it not in errors]
    message = [it for it in line.message if it.strip() and not _TRAILER.match(it)]
    return Step(
        kind="command",
        command=_clipped(line.text, MAX_COMMAND_CHARS),
        outcome=outcome,
        exit_code=exit_code or None,
        purpose=_clipped(purpose),
        message=tuple(map(_clipped, message[:MAX_MESSAGE_LINES])),
        errors=tuple(map(_clipped, errors)),
        printed=tuple(map(_clipped, concluded)),
    )


def of_exit(command: str, code: object, printed: str, otherwise: Outcome, purpose: str = "") -> Step | None:
    """Like `of_command`, from an exit code. `otherwise` is the outcome if the host recorded no code."""
    if isinstance(code, int):
        return of_command(command, "failed" if code else "ok", printed, code, purpose)
    return of_command(command, otherwise, printed, purpose=purpose)


def of_link(link: str) -> Step:
    return Step("link", printed=(_clipped(link),))


def patched_paths(patch: str) -> list[str]:
    """The files that a patch in the `*** Begin Patch` format changes."""
    return [path.strip() for path in _PATCHED.findall(patch)]


def of_edit(paths: Iterable[str], folder: str | None) -> Step | None:
    """The step for changed files, which are named from `folder` if they lie in it."""
    shown = dict.fromkeys(_clipped(_relative(path, folder)) for path in paths if path.strip())
    return Step("edit", paths=tuple(shown)[:MAX_PATHS]) if shown else None


def _relative(path: str, folder: str | None) -> str:
    return path.removeprefix(f"{folder.rstrip('/')}/") if folder else path


def _clipped(text: str, most: int = MAX_LINE_CHARS) -> str:
    """One line of bounded length. It is cut between words, since redaction would not know half a credential."""
    line = " ".join(text.split())
    return line if len(line) <= most else re.sub(r"[!-~]*$", "", line[:most]).rstrip() + " …"
