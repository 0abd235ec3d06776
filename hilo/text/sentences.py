"""Where sentences end, in any script."""

import re
from collections.abc import Iterator
from functools import cache

from hilo.text.terms import FUNCTION_WORDS
from hilo.text.units import CJK, THAI_AND_LAO

Span = tuple[int, int]

_CLOSERS = '"”’)*»」』）》】'
# Chinese and Japanese; Indic; Arabic and Urdu; Greek; Armenian; Ethiopic; Myanmar; Khmer; Tibetan; Mongolian.
_ALWAYS_END = "。！？；｡" + "।॥" + "؟؛۔" + "\u037e\u0387" + "։" + "።፤፧" + "။" + "។៕" + "།༎" + "᠃"
SEMICOLONS = ";；؛፤\u0387"
_GAP = (
    rf"(?<=[{_ALWAYS_END}])[{_ALWAYS_END}!?{_CLOSERS}]*\s*"
    rf"|(?<=[.!?;…．‼⁇⁈⁉])[{_CLOSERS}]*\s+"
    rf"|(?<=[{CJK}][.!?;．])[{_CLOSERS}]*(?=[{CJK}])"
    # What keyboards offer for the Armenian full stop, the Greek semicolon and the danda.
    r"|(?:(?<=[\u0531-\u0587]:)|(?<=[\u0386-\u03ce]·)|(?<=[\u0900-\u09ff]\|)|(?<=[\u0900-\u09ff] \|))\s+"
    # Thai and Lao end a sentence with a space alone. The signs for "again" and "and so on" take one too.
    rf"|(?<=[{THAI_AND_LAO}])(?<![ๆໆฯ])\s+(?=[{THAI_AND_LAO}])(?![ๆໆฯ])"
)
_ASCII_GAP = r"(?<=[.!?;])[\")*]*\s+"
_OTHER_GAPS = r"| (?=\(replaces )|(?P<line>(?:\r\n|\r|\n)[ \t]*)"
_SHORTENED = re.compile(
    r"(?<![\w'’])(?:[^\W\d_\u0900-\U0003ffff]|Mrs?|Ms|Mx|Dr|Prof|St|Mt|Jr|Sr|Sra|Fr|Hr|No|Nr|Co|vs|ул|डॉ)\.$"
)
_NEXT_WORD = re.compile(r"[A-Z][a-z]*\b(?!\.)")
# A shorter line was ended on purpose, not wrapped.
_WRAPPED_CHARS = 60


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence with the space that follows it. Together they are the text."""
    start = line_start = 0
    for gap in _gaps(text.isascii()).finditer(text):
        ends_line = "\n" in gap[0] or "\r" in gap[0]
        if gap["line"] or _follows_abbreviation(text, gap):
            goes_on = not ends_line or gap[0][-1] in " \t" or gap.start() - line_start >= _WRAPPED_CHARS
        else:
            goes_on = False
        line_start = gap.end() if ends_line else line_start
        if not goes_on and start < gap.end():
            yield start, gap.end()
            start = gap.end()
    if start < len(text):
        yield start, len(text)


@cache
def _gaps(for_ascii: bool) -> re.Pattern[str]:
    """The wide classes take milliseconds to compile, which ASCII text need not pay."""
    return re.compile((_ASCII_GAP if for_ascii else _GAP) + _OTHER_GAPS)


def _follows_abbreviation(text: str, gap: re.Match[str]) -> bool:
    """A name goes on after "J." or "Dr.", but "in C. The" is two sentences."""
    if not _SHORTENED.search(text, max(0, gap.start() - 5), gap.start()):
        return False
    following = _NEXT_WORD.match(text, gap.end())
    return not (following and following[0].lower() in FUNCTION_WORDS)
