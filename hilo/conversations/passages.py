"""Cutting a message into passages: the pieces that are ranked, embedded and shown."""

import hashlib
from collections.abc import Iterator

from hilo.text.patterns import regex
from hilo.text.sentences import Span, sentence_ends

MOST_CHARS = 320
# A paragraph shorter than this is a heading or a lead-in, and stays with what follows.
LEAST_CHARS = 120
_LINE = regex(r"\S(?:[^\n]*\S)?")


def spans(text: str) -> list[Span]:
    """Whole paragraphs where they fit, else whole lines, else whole sentences."""
    if len(text) <= MOST_CHARS:
        return [(0, len(text))] if text.strip() else []
    found: list[Span] = []
    for start, stop in _pieces(text):
        if found and _joins(text, found[-1], start, stop):
            found[-1] = found[-1][0], stop
        else:
            found.append((start, stop))
    return found


def mark(passage: str) -> int:
    """A digest that tells whether a passage still reads as it did when it was indexed."""
    return int.from_bytes(hashlib.blake2b(passage.encode(), digest_size=8).digest(), signed=True)


def _joins(text: str, passage: Span, start: int, stop: int) -> bool:
    first, last = passage
    if last - first < LEAST_CHARS:
        return stop - first <= MOST_CHARS + LEAST_CHARS
    return stop - first <= MOST_CHARS and text.count("\n", last, start) < 2


def _pieces(text: str) -> Iterator[Span]:
    for line in _LINE.finditer(text):
        start, stop = line.span()
        ends = [start + end for end in sentence_ends(line[0])] if stop - start > MOST_CHARS else []
        for end in (*ends, stop):
            while end - start > MOST_CHARS:
                cut = text.rfind(" ", start + LEAST_CHARS, start + MOST_CHARS) + 1 or start + MOST_CHARS
                yield start, cut
                start = cut
            if start < end:
                yield start, end
            start = end
