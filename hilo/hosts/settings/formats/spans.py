"""Members of a collection as spans of text, and splices that leave the comments around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hilo.hosts.settings.formats.changes import Keys

# Between two tokens of a valid file, no format's comment can be taken for another's token.
_GAP = re.compile(r"(?:[\s\ufeff]+|#.*|//[^\n\u2028\u2029]*|/\*(?s:.*?)\*/)*+")


@dataclass(frozen=True)
class Member:
    """A key with its value, or an item. Only TOML's dotted keys give more than one key."""

    keys: Keys
    start: int
    value_start: int
    end: int

    def holds(self, keys: Keys) -> bool:
        return len(keys) > len(self.keys) and keys[: len(self.keys)] == self.keys

    def is_within(self, keys: Keys) -> bool:
        return self.keys[: len(keys)] == keys


@dataclass(frozen=True)
class Brackets:
    """A collection whose members have commas between them."""

    opener: int
    closer: int
    members: Sequence[Member]

    def with_added(self, text: str, written: str) -> str:
        last = self.members[-1] if self.members else None
        has_trailing_comma = last is not None and _comma_after(text, last) is not None
        written += "," if has_trailing_comma else ""
        at = len(text[: self.closer].rstrip())
        if self.closes_on_own_line(text):
            at = line_end(text, at)
            indent = indent_at(text, last.start) if last else indent_at(text, self.closer) + indent_step(text)
            written = f"\n{written}".replace("\n", f"\n{indent}")
        elif last:
            written = f" {written}"
        text = text[:at] + written + text[at:]
        return f"{text[: last.end]},{text[last.end :]}" if last and not has_trailing_comma else text

    def without(self, text: str, member: Member, comments: Sequence[str]) -> str:
        if len(self.members) == 1 and not comments:
            around = text[self.opener + 1 : member.start] + text[member.end : self.closer]
            if around.strip() in ("", ","):
                return text[: self.opener + 1] + text[self.closer :]
        place, comma = self.members.index(member), _comma_after(text, member)
        if comma is not None:
            return cut(text[:comma] + text[comma + 1 :], member.start, member.end, comments)
        text = cut(text, member.start, member.end, comments)
        comma = _comma_after(text, self.members[place - 1]) if place else None
        return text if comma is None else text[:comma] + text[comma + 1 :]

    def closes_on_own_line(self, text: str) -> bool:
        return not text[line_start(text, self.closer) : self.closer].strip()


def cut(text: str, start: int, end: int, comments: Sequence[str]) -> str:
    """Take out a span, with its lines if they hold nothing else. `comments` are those inside it, and stay."""
    first, last, indent = line_start(text, start), line_end(text, end), indent_at(text, start)
    before, after = text[first:start], text[end:last]
    if before.strip():
        kept = "".join(f" {comment.strip()}\n{indent} " for comment in comments)
        return text[:start].rstrip(" \t") + kept + text[end:]
    kept = "".join(f"{comment if comment[0].isspace() else indent + comment}\n" for comment in comments)
    return text[:first] + kept + (before + text[end:].lstrip(" \t") if after.strip() else text[last + 1 :])


def comment_at(text: str, start: int, end: int) -> str:
    """The comment's text, with its indent if it has a line to itself."""
    first = line_start(text, start)
    return text[start if text[first:start].strip() else first : end]


def with_lines_after(text: str, at: int, lines: str) -> str:
    """Insert whole lines below the line that `at` is in."""
    end = line_end(text, at)
    return f"{text[:end]}\n{lines}{text[end + 1 :]}" if text else lines


def next_token(text: str, at: int) -> int:
    return end_of(_GAP, text, at)


def end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    if not (found := pattern.match(text, at)):
        raise ValueError(f"unexpected text at {at}")
    return found.end()


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)


def indent_at(text: str, at: int) -> str:
    line = text[line_start(text, at) : at]
    return line.removesuffix(line.lstrip(" \t"))


def indent_step(text: str) -> str:
    found = re.search(r"^[ \t]+(?=[^\s*])", text, re.MULTILINE)
    return found[0] if found else "  "


def _comma_after(text: str, member: Member) -> int | None:
    return at if text[at := next_token(text, member.end)] == "," else None
