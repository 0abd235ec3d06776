"""One change to the text of a YAML file."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any

import yaml

from hilo.hosts.settings.formats.changes import Change
from hilo.hosts.settings.formats.spans import (
    Brackets,
    Member,
    comment_at,
    cut,
    line_end,
    line_start,
    next_token,
    with_lines_after,
)


@dataclass(frozen=True)
class _Node:
    start: int
    end: int
    members: dict[Member, "_Node"] = field(default_factory=dict)
    # Where a collection's bracket, first key or first dash is. None for a scalar or an alias.
    opener: int | None = None
    is_flow: bool = False

    def member(self, key: str | int) -> Member | None:
        """Of two members with one key, the later counts."""
        return next((it for it in reversed(self.members) if it.keys == (key,)), None)


def edited(text: str, change: Change) -> str:
    if not change.keys:
        return text
    *above, key = change.keys
    parent, holder = None, _root(text)
    for step in above:
        if not (found := holder.member(step)):
            raise LookupError(step)  # it comes from an alias or a merge key, and is not ours to spell out
        parent, holder = holder, holder.members[found]
    member, entry = holder.member(key), [change.value] if isinstance(key, int) else {key: change.value}
    if holder.opener is None:
        if parent or change.removes:
            raise LookupError(key)
        rest = text[: holder.start] + text[holder.end :]
        return with_lines_after(rest, max(holder.start - 1, 0), _block(entry, 0))
    brackets = Brackets(holder.opener, holder.end - 1, list(holder.members))
    if change.removes:
        if not member:
            raise LookupError(key)
        comments = _comments(text, member, holder.members[member])
        if holder.is_flow:
            return brackets.without(text, member, comments)
        return cut(text, member.start, member.end, comments)
    if member:
        return _with_value(text, holder, member, change.value)
    if not holder.is_flow:
        return _with_block_entry(text, holder, entry)
    if parent and not parent.is_flow and text[holder.start : holder.end] in ("{}", "[]"):
        return edited(text, Change(tuple(above), entry))
    return brackets.with_added(text, _flow(entry)[1:-1])


def _with_value(text: str, holder: _Node, member: Member, value: Any) -> str:
    if holder.members[member].is_flow and _flow(value) in ("{}", "[]"):
        return text  # emptied brackets may still hold comments
    before, after = text[: member.value_start].rstrip(" "), text[member.end :]
    if holder.is_flow or not (value is None or (value and isinstance(value, dict | list))):
        return f"{text[: member.value_start] if member.value_start < member.end else before + ' '}{_flow(value)}{after}"
    if value is None:
        return before + after
    return with_lines_after(before + after, len(before), _block(value, _column(text, holder) + 2))


def _with_block_entry(text: str, holder: _Node, entry: Any) -> str:
    lines, last = _block(entry, _column(text, holder)), list(holder.members)[-1]
    # A line end after the file's last line would become part of a block scalar there.
    if last.end == len(text) and isinstance(entry, dict) and re.search(r"\s[|>]", text[last.start :]):
        at = line_start(text, last.start)
        return text[:at] + lines + text[at:]
    return with_lines_after(text, last.end, lines)


def _column(text: str, collection: _Node) -> int:
    opener = collection.opener or 0
    return opener - line_start(text, opener)


def _block(value: Any, column: int) -> str:
    return indent(yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=sys.maxsize), " " * column)


def _flow(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _comments(text: str, member: Member, value: _Node) -> list[str]:
    def scalars(node: _Node) -> Iterator[range]:
        if node.opener is None:
            yield range(node.start, node.end)
        for inner in node.members.values():
            yield from scalars(inner)

    taken, found, at = list(scalars(value)), [], member.start
    while sign := re.compile(r"(?<=\s)#").search(text, at, member.end):
        at = sign.end()
        if not any(sign.start() in scalar for scalar in taken):
            found.append(comment_at(text, sign.start(), at := line_end(text, at)))
    return found


def _root(text: str) -> _Node:
    try:
        events = iter(list(yaml.parse(text, yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise ValueError("the two parsers disagree") from error
    first = next((it for it in events if isinstance(it, yaml.NodeEvent)), None)
    return _node(text, first, events) if first else _Node(len(text), len(text))


def _node(text: str, event: Any, events: Iterator[Any]) -> _Node:
    start, end = event.start_mark.index, event.end_mark.index
    if not isinstance(event, yaml.CollectionStartEvent):
        # A block scalar takes in its last line end.
        return _Node(start, end - 1 if text.endswith("\n", start, end) else end)
    is_list, is_flow = isinstance(event, yaml.SequenceStartEvent), bool(event.flow_style)
    opener = end - 1 if is_flow else text.rfind("-", 0, end + 1) if is_list else end
    members, end = dict[Member, _Node](), opener
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        first = _node(text, inner, events)
        value = first if is_list else _node(text, next(events), events)
        key = len(members) if is_list else getattr(inner, "value", "")
        begin = first.start if is_flow else next_token(text, end)
        members[Member((key,), begin, value.start, end := value.end)] = value
    return _Node(start, inner.end_mark.index if is_flow and inner.end_mark else end, members, opener, is_flow)
