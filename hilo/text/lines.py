"""Line-level work on a note's text: carrying untouched lines over, and merging."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from hilo.text.line_matcher import LineMatcher
from hilo.text.patterns import regex

MAX_JUDGED_CHARS = 4_000
_BOM = "\ufeff"
# XML cannot hold these, and a terminal's colour codes mean nothing to a model.
_UNPRINTABLE = regex(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def plain(text: str) -> str:
    """The text without a BOM, and with LF line ends."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def split(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def without_ends(text: str) -> list[str]:
    lines = plain(text).split("\n")
    return lines if lines[-1] else lines[:-1]


def ends_of(prompt: str, limit: int = MAX_JUDGED_CHARS) -> str:
    """The start and end of a long prompt, which is where people type around a paste."""
    if len(prompt) <= limit:
        return prompt
    head, tail = prompt[: limit // 2], prompt[-limit // 2 :]
    # A line that was cut could pass for a sentence.
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n\n{tail}"


def bom_of(text: str) -> str:
    return _BOM if text.startswith(_BOM) else ""


def usual_end(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def unified_diff(name: str, before: str | None, after: str | None) -> str:
    """The change as a unified diff. None stands for a file that does not exist."""
    names = ["/dev/null" if text is None else name for text in (before, after)]
    hunks = list(_hunks(without_ends(before or ""), without_ends(after or "")))
    if not hunks and before and after and before != after:
        hunks = ["\\ Only the line ends or the byte order mark differ"]
    return "\n".join([f"--- {names[0]}", f"+++ {names[1]}", *hunks])


def in_style_of(original: str | None, edited: str) -> str:
    """Give edited plain text the BOM and line ends of its original, so that untouched lines keep their bytes."""
    if not original:
        return edited
    end = usual_end(original)
    originals = _queues(split(plain(original)), split(original.removeprefix(_BOM)))
    lines = (originals[line].popleft() if originals[line] else line.replace("\n", end) for line in split(edited))
    return bom_of(original) + "".join(lines)


def unmasked(edited: str, masked: str, exact: str) -> str:
    """Put the credentials that the file holds now back into the edited form of its masked text."""
    if masked == exact:
        return edited
    originals = _queues(_pieces(masked), _pieces(exact))
    return "".join(originals[piece].popleft() if originals[piece] else piece for piece in _pieces(edited))


def masked_lines(masked: str, exact: str) -> list[str]:
    return [
        seen for seen, real in zip(plain(masked).split("\n"), plain(exact).split("\n"), strict=True) if seen != real
    ]


def merge(base: str, ours: str, theirs: str) -> str | None:
    """Both sides' changes to `base`, or None if they changed the same lines."""
    merged: list[str] = []
    from merge3 import Merge3

    matcher: Any = LineMatcher  # merge3's protocol asks for plain tuples, where difflib has named ones
    for group in Merge3(_ended(base), _ended(ours), _ended(theirs), sequence_matcher=matcher).merge_groups():
        if group[0] != "conflict":
            merged += group[1]
        elif group[1]:
            return None
        else:
            # Both only added lines at one place, usually the end: nothing is lost by keeping both.
            merged += [*group[3], *group[2]]
    return in_style_of(theirs, "".join(merged))


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    for group in LineMatcher(None, old, new).get_grouped_opcodes():
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@"
        for tag, start, stop, new_start, new_stop in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[start:stop])
            yield from ("+" + line for line in new[new_start:new_stop] if tag != "equal")


def _span(start: int, stop: int) -> str:
    """An empty span is named by the line before it."""
    return str(stop) if stop - start == 1 else f"{min(start + 1, stop)},{stop - start}"


def _ended(text: str) -> list[str]:
    return [line + "\n" for line in without_ends(text)]


def _pieces(text: str) -> list[str]:
    return re.split(rf"(\r\n|\r|\n|^{_BOM})", text)


def _queues(keys: list[str], values: list[str]) -> defaultdict[str, deque[str]]:
    queues: defaultdict[str, deque[str]] = defaultdict(deque)
    for key, value in zip(keys, values, strict=True):
        queues[key].append(value)
    return queues
