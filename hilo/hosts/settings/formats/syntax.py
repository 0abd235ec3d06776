"""Finding and editing values in brackets, which JSON, JSON5 and TOML spell almost alike."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from hilo.hosts.settings.formats.changes import Change, Keys
from hilo.hosts.settings.formats.spans import Brackets, Member, comment_at, end_of, next_token


@dataclass(frozen=True)
class Syntax:
    """One format's spelling. The patterns only find where things end, since a parser has accepted the text."""

    string: str
    comment: str
    key: str
    bare_value: str
    read_key: Callable[[str], Keys]
    write_key: Callable[[Keys], str]
    # Takes the value, and the file's text if the value may spread over lines.
    write_value: Callable[[Any, str | None], str]

    def edited(self, text: str, opener: int, change: Change) -> str:
        """The text with the change made. `change.keys` start from the collection that opens at `opener`."""
        brackets, keys = self.brackets(text, opener), change.keys
        # Of two members with one key, the later counts.
        for member in reversed(brackets.members):
            if member.holds(keys):
                return self.edited(text, member.value_start, replace(change, keys=keys[len(member.keys) :]))
            if change.removes and member.is_within(keys):
                text = brackets.without(text, member, self.comments(text, member))
                return text if isinstance(keys[-1], int) else self.edited(text, opener, change)
            if member.keys == keys:
                return self.with_value(text, member, change.value)
        if change.removes:
            return text
        written = self.write_value(change.value, text if brackets.closes_on_own_line(text) else None)
        return brackets.with_added(text, written if isinstance(keys[-1], int) else self.write_key(keys) + written)

    def with_value(self, text: str, member: Member, value: Any) -> str:
        written = self.write_value(value, None)
        # Emptied brackets may still hold comments.
        if written in ("{}", "[]") and text[member.value_start] == written[0]:
            return text
        return text[: member.value_start] + written + text[member.end :]

    def brackets(self, text: str, opener: int) -> Brackets:
        if text[opener] not in "[{":
            raise LookupError(opener)
        members, at = list[Member](), next_token(text, opener + 1)
        while text[at] not in "]}":
            members.append(self.pair(text, at) if text[opener] == "{" else self._item(text, at, len(members)))
            at = next_token(text, members[-1].end)
            at = next_token(text, at + 1) if text[at] == "," else at
        return Brackets(opener, at, members)

    def pair(self, text: str, start: int) -> Member:
        key_end = end_of(re.compile(self.key), text, start)
        value_start = next_token(text, next_token(text, key_end) + 1)
        return Member(self.read_key(text[start:key_end]), start, value_start, self._value_end(text, value_start))

    def comments(self, text: str, member: Member) -> list[str]:
        found = re.compile(f"{self.string}|(?P<comment>{self.comment})").finditer(text, member.start, member.end)
        return [comment_at(text, *it.span()) for it in found if it["comment"]]

    def _item(self, text: str, start: int, place: int) -> Member:
        return Member((place,), start, start, self._value_end(text, start))

    def _value_end(self, text: str, at: int) -> int:
        if text[at] not in "[{":
            return end_of(re.compile(f"{self.string}|{self.bare_value}"), text, at)
        depth = 0
        while True:
            at = end_of(self._through_next_bracket, text, at)
            if not (depth := depth + (1 if text[at - 1] in "[{" else -1)):
                return at

    @cached_property
    def _through_next_bracket(self) -> re.Pattern[str]:
        return re.compile(rf"""(?:[^][{{}}"'#/]+|{self.string}|{self.comment})*+[][{{}}]""")
