"""Text without letter case, accents, spacing, dashes, quotation marks, emphasis or escapes, and the way back.

Stored purges are digests of folded text, so a change to `fold` would let their texts in again.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate
from urllib.parse import unquote

from hilo.text.patterns import regex

_IGNORED = bytes(range(33)) + b"\x7f-_*`~\"'\\"
_IGNORED_CATEGORIES = ("Mn", "Cf", "Cc", "Pd", "Pi", "Pf", "Zs", "Zl", "Zp")
_ESCAPE = regex(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\[nrt/\\]|%[0-7][0-9A-Fa-f]"
    r"|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
)

Span = tuple[int, int]


class _FoldedCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = "".join(it for it in decomposed if unicodedata.category(it) not in _IGNORED_CATEGORIES)
        return self[code]


_FOLDED = _FoldedCharacters()


def fold(text: str) -> bytes:
    if not text.isascii():
        text = text.translate(_FOLDED)
    return text.encode(errors="surrogatepass").lower().translate(None, _IGNORED)


def unfolded(text: str, spans: list[Span]) -> list[Span]:
    """The characters of the text that gave these spans of its folded bytes, with their accents."""
    widths = {character: len(fold(character)) for character in set(text)}
    ends, found = list(accumulate(map(widths.__getitem__, text))), []
    for first, last in spans:
        stop = bisect_left(ends, last) + 1
        while stop < len(text) and unicodedata.category(text[stop]) == "Mn":
            stop += 1
        found.append((bisect_right(ends, first), stop))
    return found


def unescaped(text: str) -> str:
    """The text with one layer of JSON and URL escapes taken off."""
    return _ESCAPE.sub(_character, text) if "\\" in text or "%" in text else text


def escaped_offsets(text: str) -> list[int]:
    """For each offset in `unescaped(text)`, the offset in the text."""
    sizes, copied_to = [0], 0
    for escape in _ESCAPE.finditer(text):
        sizes += [1] * (escape.start() - copied_to) + [len(escape[0])]
        copied_to = escape.end()
    return list(accumulate(sizes + [1] * (len(text) - copied_to)))


def _character(escape: re.Match[str]) -> str:
    text = escape[0]
    if text[0] == "%":
        return unquote(text)[0]
    if text[1] == "u":
        return bytes.fromhex(text.replace("\\u", "")).decode("utf-16-be", "replace")[0]
    return " " if text[1] in "nrt" else text[1]
