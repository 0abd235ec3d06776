"""Telling a rewind from a second terminal. Both give a record two prompts as children, in one file.

A rewound branch is never added to again, and the process that rewinds it is the one that wrote it. So a branch stands
if it goes on later, or if the second prompt shows that it comes from another process.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from typing import NamedTuple, Self

from hilo.capture.reader import Rewind
from hilo.capture.readers import rewinds
from hilo.capture.readers.lines import Position, numbered_records
from hilo.capture.readers.records import BadLineError, Record, blocks, inner, string
from hilo.hosts.claude_code.words import said_in

# Stands for the parent of a session's first prompt, which has none.
_START = "start"
_MOST_FORKS, _MOST_TIPS = 100, 20


class _Node(NamedTuple):
    """A record's place in the session's tree."""

    line: int
    uuid: str | None
    parent: str | None
    entrypoint: str | None
    is_talk: bool

    @classmethod
    def of(cls, line: int, record: Record) -> Self:
        parent = string(record, "parentUuid") or string(record, "logicalParentUuid")
        return cls(line, string(record, "uuid"), parent, string(record, "entrypoint"), _is_talk(record))


class _Branch(NamedTuple):
    """The lines that grew from a prompt which has a later sibling."""

    lines: set[int]
    stands: bool

    @classmethod
    def of(cls, span: range, nodes: Iterable[_Node]) -> Self:
        """`span` is the lines from the prompt up to its sibling."""
        lines, uuids, entrypoint, stands = set[int](), set[str | None](), None, False
        for node in nodes:
            # A record with no parent, such as a pull request's link, belongs with the one before it.
            belongs = node.parent in uuids if node.parent else node.line in span and node.line - 1 in lines
            if belongs or node.line == span.start:
                lines.add(node.line)
                uuids.add(node.uuid)
                entrypoint = node.entrypoint or entrypoint
                stands |= node.line >= span.stop and node.is_talk
            elif node.line == span.stop and entrypoint:
                stands = node.entrypoint not in (None, entrypoint)
        return cls(lines, stands)


class Branches:
    """The forks of one session's file, during one reading of it."""

    def __init__(self, transcript: str) -> None:
        self._transcript = transcript
        self._nodes: list[_Node] = []
        self._branches: dict[range, _Branch] = {}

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
        return list(self._judged(forks, position)) if forks or has_jumped else []

    def _judged(self, new: Sequence[range], position: Position) -> Iterator[Rewind]:
        spans = [*(range(*it) for it in position.forks), *new]
        self._look_ahead(min(it.start for it in spans), position)
        for span in spans:
            self._branches[span] = self._branches.get(span) or _Branch.of(span, self._nodes)
        rewound = {span: self._branches[span].lines for span in spans if not self._branches[span].stands}
        position.forks = [(it.start, it.stop) for it in rewound][-_MOST_FORKS:]
        yield from (Rewind(rewound[span]) for span in new if span in rewound)
        for span in (it for it in spans if it not in rewound):
            before = {line for line in self._branches[span].lines if line <= position.newlines}
            yield Rewind(before.difference(*rewound.values()), is_mistaken=True)

    def _look_ahead(self, first_line: int, position: Position) -> None:
        """Read the tree from that line to the file's end, unless an earlier fork has had that done."""
        if not (self._nodes and self._nodes[0].line <= first_line and position.newlines < self._nodes[-1].line):
            self._nodes = list(starmap(_Node.of, numbered_records(self._transcript, first_line)))
            self._branches = {}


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
