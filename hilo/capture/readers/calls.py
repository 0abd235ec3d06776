"""Tool calls that wait for their results, and what is kept of the two together."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hilo.capture.messages import Role
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record
from hilo.capture.steps import making
from hilo.capture.steps.step import APPROVED_PLAN, Step
from hilo.capture.storable import digest
from hilo.text.private import without_private

MAX_REPORT_CHARS = 20_000
_MOST_REMEMBERED = 100
_CODE_BLOCK = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Record


@dataclass(frozen=True)
class Kept:
    """A message found in tool traffic. It has a `name` if the host may write it down more than once."""

    role: Role
    text: str
    name: str | None = None


class OpenCalls:
    """The calls of one transcript that have no result yet.

    A result may come in a later capture. The position then holds only where the call's record lies, because a cursor
    is not redacted.
    """

    def __init__(self, record_at: Callable[[int], Record], calls_in: Callable[[Record], dict[str, Call]]) -> None:
        self._record_at, self._calls_in = record_at, calls_in
        self._seen: dict[str, Call] = {}

    def open(self, record: Record, position: Position) -> None:
        for name, call in self._calls_in(record).items():
            self._seen[name], position.open_calls[name] = call, position.offset
            while len(position.open_calls) > _MOST_REMEMBERED:
                self.close(next(iter(position.open_calls)), position)

    def get(self, name: str, position: Position) -> Call | None:
        if (offset := position.open_calls.get(name)) is None:
            return None
        return self._seen.get(name) or self._calls_in(self._record_at(offset)).get(name)

    def close(self, name: str, position: Position) -> None:
        self._seen.pop(name, None)
        position.open_calls.pop(name, None)
        for key in [key for key, it in position.notes.items() if it == name and key.startswith("job:")]:
            del position.notes[key]


def goes_on_as(job: object, call: str, position: Position) -> None:
    """Note the host's name for the background job that a call has started. The call stays open until the job ends."""
    position.notes[f"job:{job}"] = call


def call_of(job: object, position: Position) -> str:
    return position.notes.get(f"job:{job}", "")


def of_command(step: Step | None, position: Position) -> list[Kept]:
    if step:
        position.edited = []
    return [Kept("tool", step.text)] if step else []


def of_edit(paths: Iterable[str], position: Position) -> list[Kept]:
    """A step for those of the paths that have not been edited since the last command or prompt."""
    fresh = {mark: path for path in paths if (mark := digest(path)[:8]) not in position.edited}
    position.edited = [*position.edited, *fresh][-_MOST_REMEMBERED:]
    step = making.of_edit(fresh.values(), position.session_folder)
    return [Kept("tool", step.text)] if step else []


def of_report(report: str) -> list[Kept]:
    """A subagent's final report, as the agent's words. Its code blocks quote files, so they are left out."""
    prose = _CODE_BLOCK.sub("…", without_private(report, unclosed_too=False)).strip()
    if len(prose) > MAX_REPORT_CHARS:
        prose = f"{prose[:MAX_REPORT_CHARS].rpartition(' ')[0]} …"
    return [Kept("assistant", prose, digest(prose)[:16])] if prose.strip("…") else []


def answered(pairs: Iterable[tuple[object, object]]) -> str:
    """A person's answers, each under its question. The question is the agent's, so it stands as a quotation."""
    parts = []
    for question, answer in pairs:
        chosen = answer if isinstance(answer, list) else [answer]
        if words := ", ".join(it.strip() for it in chosen if isinstance(it, str) and it.strip()):
            parts += [f"> {' '.join(question.split())}", words] if isinstance(question, str) else [words]
    return "\n\n".join(parts)


def approved(plan: str) -> str:
    return f"{APPROVED_PLAN}\n\n{plan.strip()}"
