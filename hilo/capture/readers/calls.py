"""Tool calls that wait for their results, and the steps that the two make together."""

from collections.abc import Callable
from dataclasses import dataclass

from hilo.capture.readers.lines import Position, record_at
from hilo.capture.readers.records import Record
from hilo.capture.steps import making
from hilo.capture.steps.step import Step
from hilo.capture.storable import digest

_MOST_OPEN = 100


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Record


class OpenCalls:
    """The calls of one file that have no result yet.

    A result may come in a later capture. The position then holds only where the call's line starts, because a cursor
    is not redacted.
    """

    def __init__(self, file: str, calls_in: Callable[[Record], dict[str, Call]]) -> None:
        self._file, self._calls_in = file, calls_in
        self._seen: dict[str, Call] = {}

    def open(self, record: Record, position: Position) -> None:
        for name, call in self._calls_in(record).items():
            self._seen[name], position.open_calls[name] = call, position.offset
            if len(position.open_calls) > _MOST_OPEN:
                del position.open_calls[oldest := next(iter(position.open_calls))]
                self._seen.pop(oldest, None)

    def close(self, name: str | None, position: Position) -> Call | None:
        if name is None or (offset := position.open_calls.pop(name, None)) is None:
            return None
        return self._seen.pop(name, None) or self._calls_in(record_at(self._file, offset)).get(name)


def new_edit(paths: list[str], position: Position) -> Step | None:
    """The step for those of the paths that have not been edited since the last command or prompt."""
    marks = {digest(path)[:8]: path for path in paths}
    fresh = {mark: path for mark, path in marks.items() if mark not in position.edited}
    position.edited = [*position.edited, *fresh][-_MOST_OPEN:]
    return making.of_edit(fresh.values(), position.session_folder)
