"""One text written in terms of another. It works on characters, so long lines and moved passages cost little.

A delta is a JSON list. A string stands for itself, and `[start, stop]` for that stretch of the base.
"""

import json

# The base is indexed in blocks of this many characters. A shared stretch of twice the length is always found.
_BLOCK = 32


def applied(base: str, delta: str) -> str:
    return "".join(part if isinstance(part, str) else base[part[0] : part[1]] for part in json.loads(delta))


def between(base: str, text: str) -> str:
    head = _shared(base, 0, text, 0)
    tail = _shared(base[head:][::-1], 0, text[head:][::-1], 0)
    middle = _parts(base, text[head : len(text) - tail])
    parts = [head and [0, head], *middle, tail and [len(base) - tail, len(base)]]
    return json.dumps([part for part in parts if part], ensure_ascii=False, separators=(",", ":"))


def _parts(base: str, text: str) -> list[str | list[int]]:
    if len(text) < 4 * _BLOCK:
        return [text]
    blocks = {base[start : start + _BLOCK]: start for start in reversed(range(0, len(base), _BLOCK))}
    parts: list[str | list[int]] = []
    done = at = 0
    while at <= len(text) - _BLOCK:
        if (start := blocks.get(text[at : at + _BLOCK])) is None:
            at += 1
            continue
        length = _shared(base, start, text, at)
        while at > done and start and text[at - 1] == base[start - 1]:
            at, start, length = at - 1, start - 1, length + 1
        parts += [text[done:at], [start, start + length]]
        done = at = at + length
    return [*parts, text[done:]]


def _shared(base: str, start: int, text: str, at: int) -> int:
    """How many characters agree, from `start` in the base and `at` in the text."""
    most, length, step = min(len(base) - start, len(text) - at), 0, _BLOCK
    while step := min(step, most - length):
        if text.startswith(base[start + length : start + length + step], at + length):
            length, step = length + step, step * 2
        else:
            most, step = length + step - 1, step // 2
    return length
