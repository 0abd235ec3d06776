"""Telling a rewind from a second terminal. Both give a record two prompts as children, in one file.

A rewound branch is never added to again, and the process that rewinds it is the one that wrote it. So a branch stands
if it goes on later, or if the second prompt shows that it comes from another process.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from hilo.capture.reader import Rewind
from hilo.capture.readers import rewinds
from hilo.capture.readers.claude_code.words import said_in
from hilo.capture.readers.lines import Position, numbered_records
from hilo.capture.readers.records import BadLineError, Record, blocks, inner, string

# Stands for the parent of a session's first prompt, which has none.
_START = "start"
_MOST_FORKS, _MOST_TIPS = 100, 20


@dataclass
class _Branch:
    """What grew from a prompt that has a later sibling. `span` is the lines from the one up to the other."""

    span: range
    lines: set[int] = field(default_factory=set)
    uuids: set[str | None] = field(default_factory=set)
    entrypoint: str | None = None
    stands: bool = False

    def follow(self, line: int, record: Record, parent: str | None) -> None:
        # A record with no parent, such as a pull request's link, belongs with the one before it.
        is_loose = not parent and line in self.span and line - 1 in self.lines
        if line == self.span.start or is_loose or (parent and parent in self.uuids):
            self.lines.add(line)
            self.uuids.add(string(record, "uuid"))
            self.entrypoint = string(record, "entrypoint") or self.entrypoint
            self.stands |= line >= self.span.stop and _is_talk(record)
        elif line == self.span.stop and self.entrypoint:
            self.stands = string(record, "entrypoint") not in (None, self.entrypoint)


class Branches:
    """The forks of one session's file, during one reading of it."""

    def __init__(self, transcript: str) -> None:
        self._transcript = transcript
        # Judging looks ahead to the file's end, so until this line only a new fork calls for it again.
        self._judged_through = 0

    def note(self, record: Record, has_words: bool, position: Position) -> list[Rewind]:
        """Take note of a record, and return what it shows to be rewound, or not to have been after all."""
        uuid, parent = string(record, "uuid"), string(record, "parentUuid")
        if not uuid:
            return []
        forks = _forks_at(record, uuid, parent, has_words, position)
        if not (forks or position.forks):
            return []
        has_jumped = bool(parent) and parent not in position.tips and _is_talk(record)
        position.tips = [uuid] if forks or has_jumped else [*position.tips[-_MOST_TIPS:], uuid]
        is_due = forks or (has_jumped and position.newlines >= self._judged_through)
        return list(self._judged(forks, position)) if is_due else []

    def _judged(self, new: Sequence[range], position: Position) -> Iterator[Rewind]:
        branches = [_Branch(span) for span in (*(range(*it) for it in position.forks), *new)]
        for line, record in numbered_records(self._transcript, min(it.span.start for it in branches)):
            parent = string(record, "parentUuid") or string(record, "logicalParentUuid")
            for branch in branches:
                branch.follow(line, record, parent)
            self._judged_through = line
        rewound = [it for it in branches if not it.stands]
        position.forks = [(it.span.start, it.span.stop) for it in rewound[-_MOST_FORKS:]]
        yield from (Rewind(it.lines) for it in rewound if it.span in new)
        for branch in (it for it in branches if it.stands):
            before = {line for line in branch.lines if line <= position.newlines}
            yield Rewind(before.difference(*(it.lines for it in rewound)), is_mistaken=True)


def _forks_at(record: Record, uuid: str, parent: str | None, has_words: bool, position: Position) -> list[range]:
    """Parallel tool calls and compaction also give a record two children, so only a second prompt makes a fork."""
    kind = record.get("type")
    if kind == "assistant":
        if parent:
            position.notes["linked"] = ""
        return []
    if blocks(inner(record, "message").get("content"), "tool_result"):
        return []
    if kind != "user" or not has_words or record.get("isMeta"):
        if parent and position.prompts and not _starts_a_process(record):
            rewinds.beside_prompt(position, parent, uuid)
        return []
    # A resumed session can lose its link to what came before. So only the first turn is rewound by a new start.
    is_first = "prompted" not in position.notes
    position.notes["prompted"] = ""
    if parent or "linked" not in position.notes:
        rewinds.forget_parent(position, _START)
    may_fork = parent or is_first or rewinds.knows_parent(position, _START)
    return rewinds.at_prompt(position, parent or _START, uuid) if may_fork else []


def _starts_a_process(record: Record) -> bool:
    return "SessionStart" in (inner(record, "attachment").get("hookEvent"), inner(record, "data").get("hookEvent"))


def _is_talk(record: Record) -> bool:
    """Hooks and background jobs may still report to a rewound branch, but nobody speaks there."""
    if record.get("type") not in ("user", "assistant") or record.get("isSidechain"):
        return False
    with suppress(BadLineError):
        return bool(said_in(record) or blocks(inner(record, "message").get("content"), "tool_use"))
    return False
