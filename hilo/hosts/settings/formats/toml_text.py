"""One change to the text of a TOML file, in which a table may be spread over headers, dotted keys and brackets."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from hilo.hosts.settings.formats.changes import Change, Keys
from hilo.hosts.settings.formats.spans import Member, cut, line_start, next_token, with_lines_after
from hilo.hosts.settings.formats.syntax import Syntax

_BARE_KEY = "[A-Za-z0-9_-]+"
_ONE_LINE_STRING = r""""(?:[^"\\]+|\\.)*+"|'[^']*'"""
_LONG_STRING = r'"""(?:[^"\\]+|\\[\s\S]|"(?!""))*+"{3,5}|' + r"'''(?s:.*?)'{3,5}"
_KEY_PART = f"(?:{_BARE_KEY}|{_ONE_LINE_STRING})"
_KEY = rf"{_KEY_PART}(?:[ \t]*\.[ \t]*{_KEY_PART})*"
_HEADER = re.compile(rf"\[\[?[ \t]*({_KEY})[ \t]*\]\]?")


@dataclass(frozen=True)
class _Statement(Member):
    """A header or a pair, with its keys from the top of the file."""

    # The keys of the header that it is, or stands under.
    table: Keys

    @property
    def is_header(self) -> bool:
        return self.keys == self.table


def edited(text: str, change: Change) -> str:
    statements, keys = list(_statements(text)), change.keys
    if pair := next((it for it in statements if not it.is_header and it.holds(keys)), None):
        return _SYNTAX.edited(text, pair.value_start, replace(change, keys=keys[len(pair.keys) :]))
    within = [it for it in statements if it.is_within(keys)]
    if change.removes:
        for statement in reversed(within):
            text = _without(text, statement)
        return text
    if within:
        return text if within[0].is_header else _SYNTAX.with_value(text, within[0], change.value)
    if isinstance(change.value, dict):
        return _with_table(text, keys, change.value) if keys else text
    # A table that is already begun, by a header or by a dotted key, cannot be given another header.
    if beside := [it for it in statements if it.is_within(keys[:-1]) and len(it.table) < len(keys)]:
        return with_lines_after(text, beside[-1].end, f"{_pair(keys[len(beside[-1].table) :], change.value)}\n")
    return _with_table(text, keys[:-1], {keys[-1]: change.value})


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    end = 0
    while (start := next_token(text, end)) < len(text):
        if header := _HEADER.match(text, start):
            table, end = _read_key(header[1]), header.end()
            yield _Statement(table, start, end, end, table)
        else:
            pair = _SYNTAX.pair(text, start)
            yield _Statement(table + pair.keys, start, pair.value_start, end := pair.end, table)


def _with_table(text: str, keys: Keys, table: dict[Any, Any]) -> str:
    lines = [f"[{_dotted(keys)}]", *(_pair((key,), value) for key, value in table.items())]
    return (text and text.removesuffix("\n") + "\n\n") + "".join(f"{line}\n" for line in lines)


def _without(text: str, statement: _Statement) -> str:
    first = line_start(text, statement.start)
    text = cut(text, statement.start, statement.end, _SYNTAX.comments(text, statement))
    # A header goes with the blank line that set it apart.
    return text[: first - 1] + text[first:] if statement.is_header and text.endswith("\n\n", 0, first) else text


def _read_key(spelled: str) -> Keys:
    import tomllib

    parts = re.findall(_KEY_PART, spelled)
    return tuple(tomllib.loads(f"key = {part}")["key"] if part[0] in "\"'" else part for part in parts)


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(_BARE_KEY, key) else _written(key) for key in map(str, keys))


def _pair(keys: Keys, value: Any) -> str:
    return f"{_dotted(keys)} = {_written(value)}"


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(_pair((key,), inner) for key, inner in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)


_SYNTAX = Syntax(
    string=f"{_LONG_STRING}|{_ONE_LINE_STRING}",
    comment="#.*",
    key=_KEY,
    bare_value=r"[^\s,\]}#]+(?: \d[^\s,\]}#]*)?",  # a space may part a date from its time
    read_key=_read_key,
    write_key=lambda keys: f"{_dotted(keys)} = ",
    write_value=lambda value, _: _written(value),
)
