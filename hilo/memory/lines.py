"""Line-level work on a note's text: carrying untouched lines over, and merging."""

import re
from collections import defaultdict, deque

from merge3 import Merge3

from hilo.memory.tree import plain

_BOM = "\ufeff"


def split(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def in_style_of(original: str | None, edited: str) -> str:
    """Give edited plain text the BOM and line ends of its original, so that untouched lines keep their bytes."""
    if not original:
        return edited
    usual_end = "\r\n" if original.count("\r\n") * 2 > original.count("\n") else "\n"
    originals = _queues(split(plain(original)), split(original.removeprefix(_BOM)))
    lines = (originals[line].popleft() if originals[line] else line.replace("\n", usual_end) for line in split(edited))
    return (_BOM if original.startswith(_BOM) else "") + "".join(lines)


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
    for group in Merge3(_ended(base), _ended(ours), _ended(theirs)).merge_groups():
        if group[0] != "conflict":
            merged += group[1]
        elif group[1]:
            return None
        else:
            # Both only added lines at one place, usually the end: nothing is lost by keeping both.
            merged += [*group[3], *group[2]]
    return in_style_of(theirs, "".join(merged))


def _ended(text: str) -> list[str]:
    return [line.removesuffix("\n") + "\n" for line in split(plain(text))]


def _pieces(text: str) -> list[str]:
    return re.split(rf"(\r\n|\r|\n|^{_BOM})", text)


def _queues(keys: list[str], values: list[str]) -> defaultdict[str, deque[str]]:
    queues: defaultdict[str, deque[str]] = defaultdict(deque)
    for key, value in zip(keys, values, strict=True):
        queues[key].append(value)
    return queues
