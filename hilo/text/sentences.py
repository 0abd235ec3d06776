"""Where sentences end, in any script: in a note, which has lines, and in running text such as a prompt."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from hilo.text.patterns import regex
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
# In a note, a line can end a sentence, and so does the record of what a bullet replaced.
_NOTE_GAPS = r"| (?=\(replaces )|(?P<line>(?:\r\n|\r|\n)[ \t]*)"
_SHORTENED = regex(
    r"(?<![\w'’])(?:[^\W\d_\u0900-\U0003ffff]|Mrs?|Ms|Mx|Dr|Prof|St|Mt|Jr|Sr|Sra|Fr|Hr|No|Nr|Co|vs|approx|ул|डॉ)\.$"
)
# Typed into a chat, "No." is an answer and "plan b." ends a sentence.
_CHAT_WORD = regex(r"(?<![\w.])(?:No|[a-z])\.$")
_QUOTED = regex(r"`[^`]{1,300}`|\"[^\"]{1,600}\"|“[^“”]{1,600}”")
_NEXT_WORD = regex(r"[A-Z][a-z]*\b(?!\.)")
# A shorter line was ended on purpose, not wrapped.
_WRAPPED_CHARS = 60


def sentence_spans(text: str) -> Iterator[Span]:
    """The sentences of a note, each with the space that follows it. Joined, they are the text again."""
    start = line_start = 0
    for gap in _gaps(text.isascii(), _NOTE_GAPS).finditer(text):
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


def sentence_ends(text: str, *, at_semicolons: bool = False) -> Iterator[int]:
    """Where each sentence of running text ends, with the space after it. Line ends count as spaces."""
    for gap in _gaps(text.isascii()).finditer(text):
        at, following = gap.start(), text[gap.end() : gap.end() + 1]
        if text[at - 1] in SEMICOLONS and not at_semicolons:
            continue
        if gap[0].strip() and following.islower():  # as in: she said "stop." and left
            continue
        if not _follows_abbreviation(text, gap) or _CHAT_WORD.search(text, max(0, at - 3), at):
            yield gap.end()


def typed_sentences(text: str, *, at_semicolons: bool = False, also_at: re.Pattern[str] | None = None) -> list[str]:
    """The sentences that someone typed, never cut inside a quotation. Joined, they are the text again."""
    # The last character of a quotation stays, since it may be the full stop of the sentence around it.
    hidden = _QUOTED.sub(lambda quoted: quoted[0][0] + "x" * (len(quoted[0]) - 3) + quoted[0][-2:], text)
    ends = {0, *sentence_ends(hidden, at_semicolons=at_semicolons), len(text)}
    ends.update(found.end() for found in (also_at.finditer(hidden) if also_at else ()))
    return [text[start:stop] for start, stop in pairwise(sorted(ends))]


@cache
def _gaps(for_ascii: bool, others: str = "") -> re.Pattern[str]:
    """The wide classes take milliseconds to compile, which ASCII text need not pay."""
    return re.compile((_ASCII_GAP if for_ascii else _GAP) + others)


def _follows_abbreviation(text: str, gap: re.Match[str]) -> bool:
    """Whether the stop before a gap belongs to "J." or "Dr.". In "written in C. The" it ends the sentence."""
    if not _SHORTENED.search(text, max(0, gap.start() - 7), gap.start()):
        return False
    following = _NEXT_WORD.match(text, gap.end())
    return not (following and following[0].lower() in FUNCTION_WORDS)
