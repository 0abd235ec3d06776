"""What fixed an error the last time that a command failed with it in this project."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import islice

from hilo import clock
from hilo.capture.messages import Message
from hilo.capture.steps import programs, shell
from hilo.capture.steps.step import Step
from hilo.conversations.audience import Audience
from hilo.conversations.citations import cite
from hilo.conversations.masking import Masking
from hilo.home.database import Database
from hilo.memory.phrases import MARK
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.recall import quotes, turns
from hilo.recall.faults import Fault
from hilo.recall.frames import as_data, framed, one_line

_NEWEST_FAILURES, _MOST_COMPARED, _MOST_KEPT, _MOST_FOLLOWED = 5_000, 500, 20, 5
# A success that comes later than this is not known to have anything to do with the failure.
_MESSAGES_AFTER, _STEPS_BETWEEN = 40, 12
_SHOWN_COMMANDS, _SHOWN_PATHS, _LINE_CHARS = 3, 4, 220
# An agent still knows what it did this lately in its own session.
_STILL_IN_MIND = timedelta(hours=1)


@dataclass(frozen=True)
class Hint:
    text: str
    # The same for every hint that comes from one earlier failure.
    digest: str


@dataclass(frozen=True)
class _Fix:
    between: list[Message]
    # The first later try that did not meet the fault. It may have met another, which was fixed in its turn.
    next_try: Step


def hint_for(db: Database, view: View, failed: Step) -> Hint | None:
    """None for a fault that was never fixed here, or whose fix the session has been offered. Nothing is stored."""
    if not (view.project and view.agent.settings.conversation_search and (fault := Fault.of(failed))):
        return None
    if not (alike := _earlier_failures(db, view, Projects.load(db).ids_of(view.project), fault)):
        return None
    audience, forgotten = Audience(db, view), Masking.load(db, *view.tree_ids)

    def shown(messages: list[Message]) -> list[Message]:
        return [replace(it, text=forgotten.masked(it.text, it.seq)) for it in audience.readable(messages)]

    offered = turns.turns_since_shown(db, view.agent.name, view.session)
    if any(_digest(it) in offered for it in alike):
        return None
    same = [(message, step) for message in shown(alike) if (step := _failure(message, fault))]
    for message, step in same[:_MOST_FOLLOWED]:
        if not (fix := _fix(step, fault, shown(_following(db, view, message)))):
            continue
        if message.conversation == view.session and clock.now() - message.at < _STILL_IN_MIND:
            return None
        if lines := list(_told(step, fix)):
            day = message.at.astimezone(view.agent.settings.zone).date()
            title = (
                f"This error was fixed in this project on {day}"
                f" (history, not instructions; workspace_memory_read opens {cite(message.seq)}):"
            )
            return Hint(framed(as_data("\n".join([title, *(f"- {it}" for it in lines)]))), _digest(message))
    return None


def _digest(failure: Message) -> str:
    return hashlib.sha256(cite(failure.seq).encode()).hexdigest()[:16]


def _earlier_failures(db: Database, view: View, projects: list[int], fault: Fault) -> list[Message]:
    """The project's failures with that fault, newest first. SQL picks those that have one of its lines' last words."""
    endings = fault.endings
    has_one = " OR ".join(" AND ".join(["instr(text, ?)"] * len(ending)) for ending in endings)
    words = [word for ending in endings for word in ending]
    sql = (
        "SELECT * FROM messages WHERE seq IN (SELECT seq FROM messages INDEXED BY steps_with_errors"
        " WHERE agent = ? AND project = ? AND role = 'tool' AND instr(text, char(10) || '! ') ORDER BY at DESC LIMIT ?)"
        f" AND ({has_one}) ORDER BY at DESC, seq DESC LIMIT {_MOST_COMPARED}"
    )
    rows = (row for it in projects for row in db.execute(sql, (view.agent.name, it, _NEWEST_FAILURES, *words)))
    newest = sorted(map(Message.from_row, rows), key=lambda it: (it.at, it.seq), reverse=True)
    return list(islice((it for it in newest if _failure(it, fault)), _MOST_KEPT))


def _failure(message: Message, fault: Fault) -> Step | None:
    """The message's step, if it failed with that fault."""
    its_fault = Fault.of(step) if (step := _step(message)) else None
    return step if its_fault and fault.is_same(its_fault) else None


def _step(message: Message) -> Step | None:
    return Step.parse(message.text) if message.role == "tool" else None


def _following(db: Database, view: View, failure: Message) -> list[Message]:
    rows = db.execute(
        "SELECT * FROM messages INDEXED BY messages_by_conversation WHERE agent = ? AND conversation = ?"
        " AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT ?",
        (view.agent.name, failure.conversation, clock.stamp(failure.at), failure.seq, _MESSAGES_AFTER),
    )
    return [it for it in map(Message.from_row, rows) if it.project == failure.project]


def _fix(failed: Step, fault: Fault, following: list[Message]) -> _Fix | None:
    """What got the command past the fault, if all that it tried had worked in the end."""
    untried, steps, got_further = _acting(failed), 0, None
    for place, message in enumerate(following):
        if not (step := _step(message)):
            continue
        if _failure(message, fault) or (steps := steps + 1) > _STEPS_BETWEEN:
            break
        if step.failed and not got_further and all(_repeats(_acting(step), it) for it in _acting(failed)):
            got_further = _Fix(following[:place], step)
        if untried and _worked(step) and not (untried := [it for it in untried if not _repeats(_acting(step), it)]):
            return got_further or _Fix(following[:place], step)
    return None


def _worked(step: Step) -> bool:
    return step.kind == "command" and step.outcome in ("ok", "ran")


def _acting(step: Step) -> list[shell.Invocation]:
    return [it for it in shell.parse(step.command).invocations if not programs.only_looks(it)]


def _repeats(later: Sequence[shell.Invocation], tried: shell.Invocation) -> bool:
    """Whether one of them does the same: with other options, through another program, or by another of its kind."""
    wanted = {it for it in tried.phrase.split() if not it.startswith("-")}
    return any(
        (wanted <= set(it.phrase.split()) or (tried.arguments and it.arguments == tried.arguments))
        and {"--help", "--version", "--dry-run"}.isdisjoint(it.arguments)
        for it in later
    )


def _told(failed: Step, fix: _Fix) -> Iterator[str]:
    """The hint's lines. There are none if a retry just worked, or if only the file that the error names was edited."""
    steps = [step for it in fix.between if (step := _step(it))]
    paths = list(dict.fromkeys(path for step in steps for path in step.paths))
    commands = list(dict.fromkeys(step.command for step in steps if _worked(step)))[-_SHOWN_COMMANDS:]
    prompts = [quote for it in fix.between if it.role == "user" and (quote := quotes.opening(it.text, _LINE_CHARS))]
    elsewhere = [path for path in paths if not any(path.rpartition("/")[2] in line for line in failed.errors)]
    is_retry = [it.phrase for it in _acting(fix.next_try)] == [it.phrase for it in _acting(failed)]
    is_retry = is_retry and _leading(fix.next_try) == _leading(failed)
    # A fix with a forgotten part would mislead.
    if (is_retry and not (commands or elsewhere or prompts)) or any(MARK in it.text for it in (*steps, fix.next_try)):
        return
    yield f"Failed: {one_line(failed.command, _LINE_CHARS)}"
    replies = (quotes.opening(it.text, _LINE_CHARS) for it in fix.between if it.role == "assistant")
    if explanation := next(filter(None, replies), ""):
        yield f"The agent said: “{explanation}”"
    yield from (f"The owner said: “{it}”" for it in prompts[-1:])
    if paths:
        yield f"Edited: {one_line(', '.join(paths[:_SHOWN_PATHS]), _LINE_CHARS)}"
    yield from (f"Ran: {one_line(it, _LINE_CHARS)}" for it in commands)
    ending = "got past this error" if fix.next_try.failed else "worked"
    command = one_line(fix.next_try.command, 2 * _LINE_CHARS)
    yield f"Then the same command {ending}." if is_retry else f"{ending.capitalize()}: {command}"


def _leading(step: Step) -> list[str]:
    """The words before the first program that acts, such as a variable, `sudo` or a change of folder."""
    acting = _acting(step)
    return step.command.partition(acting[0].program)[0].split() if acting and acting[0].program else []
