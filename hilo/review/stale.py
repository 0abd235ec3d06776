"""Work that was under way weeks ago, in notes and in handovers."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime

from hilo import clock
from hilo.consolidate.handover_text import first_open_item
from hilo.consolidate.handovers import Handover, late_run
from hilo.home.database import Database
from hilo.memory.projects.catalog import Projects
from hilo.review.findings import HANDOVER, STALE, STALE_AFTER, Finding, Lines, Remedy
from hilo.review.statements import Statement

# "Building", "writing" and "running" are missing, since they also describe what lasts for years.
_UNDER_WAY = re.compile(
    r"(?i)\b(is|are|am) (?:(?:currently|still|now) )?("
    r"(?:implement|migrat|refactor|debugg|investigat|fix|add|rewrit|port|upgrad|review)ing|working on"
    r"|being (?:implemented|migrated|refactored|debugged|investigated|fixed|added|rewritten|ported|reviewed)"
    r"|waiting (?:for|on)|in progress|under ?way)\b"
)
_A_RULE = re.compile(r"(?i)\b(?:when|whenever|while|if|unless|until|whoever|who|means|always|never|fix|cause)\b")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')


def stale_lines(statements: Iterable[Statement], written_on: Callable[[Lines], date | None]) -> Iterator[Finding]:
    today = clock.now().date()
    for statement in statements:
        lines = statement.lines
        if not _UNDER_WAY.search(statement.words):
            continue
        prose = _QUOTED.sub(lambda it: "_" * len(it[0]), lines.text)
        if not (found := _UNDER_WAY.search(prose)) or _A_RULE.search(prose[: found.start()]):
            continue
        if (day := lines.date or written_on(lines)) and today - day >= STALE_AFTER:
            was = "were" if found[1].lower() == "are" else "was"
            past = f"{lines.text[: found.start()]}{was} {found[2]}{lines.text[found.end() :]}"
            remedies = (
                Remedy("reword", f'makes it "{was} {found[2]}"', lines, past),
                Remedy("drop", "removes it", lines),
            )
            reason = f'It has said "{found[0]}" for {(today - day).days // 7} weeks.'
            yield Finding(STALE, statement.project, reason, (lines,), remedies)


def stale_handovers(handovers: Iterable[Handover], projects: Projects) -> Iterator[Finding]:
    for it in handovers:
        age = clock.now() - datetime.fromisoformat(it.through)
        if age >= STALE_AFTER and not it.closed and (item := first_open_item(it.text)):
            reason = f"Open for {age.days // 7} weeks: {item[:200]}"
            subject = f"{it.conversation} {it.user_tree} {it.through}"
            yield Finding(HANDOVER, projects.get(it.project), reason, subject=subject, handover=it)


def left_open(db: Database, agent: str, handovers: Iterable[Handover]) -> Iterator[Handover]:
    """The handovers that were written while their work was under way. Imported history is no loose end."""
    return (it for it in handovers if not it.closed and not late_run(db, agent, it))
