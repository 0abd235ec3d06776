"""Statements as markdown, and what makes two of them the same."""

import re
from collections.abc import Collection, Iterator

from hilo.rules.clauses import plain
from hilo.rules.prose import sentences
from hilo.rules.vocabulary import CORRECTING, FILLER, TELLING
from hilo.text.terms import content_words
from hilo.text.tokens import stem, words

DATED = re.compile(r"- (\d{4}-\d\d-\d\d): (.+)")
REPLACES = " (replaces “"
Key = tuple[str, ...]

_MARKUP = re.compile(r"(?P<code>(?<![`\\])`[^`]+`(?!`))|\\(?=[^\w\s])|`|<(?=[A-Za-z/!?])|\[(?=\[)|(?<=\])[(\[]")
_ITEM = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]|#+|>)[ \t]+(?:\[[ x]\] )?", re.MULTILINE)
_DATE = re.compile(r"^\W*\d{4}-\d\d-\d\d\W+")
_LEAD_IN = (
    rf"(?:(?:{TELLING}|{CORRECTING}|{FILLER}|(?:remember|note|keep in mind|do not forget)\b(?: that| to)?)[\s,.:!-]*)+"
)
_EMPTY_WORDS = frozenset({"the", "a", "an", "please", "also", "btw", "really", "just", "called", "named"})


def inline(text: str) -> str:
    """The text on one line, escaped so that it makes no link, image or HTML."""
    line = " / ".join(" ".join(it.split()) for it in text.splitlines() if it.strip())
    return _MARKUP.sub(lambda found: found["code"] or f"\\{found[0]}", line)


def key(text: str) -> Key:
    """The words in order, whatever their case, punctuation, articles or lead-in."""
    spelled_out = plain(re.sub(r'[`"“”\\]', "", text))
    lead_in = re.match(_LEAD_IN, spelled_out)
    return tuple(stem(it) for it in words(spelled_out[lead_in.end() if lead_in else 0 :]) if it not in _EMPTY_WORDS)


def telltale(text: str) -> frozenset[str]:
    """Words that every repeat of the text holds."""
    return frozenset(sorted(content_words(text).intersection(key(text)) - {"not"}, key=len)[-3:])


def keys_in(note: str, telltales: Collection[frozenset[str]] = (frozenset(),)) -> Iterator[Key]:
    """The keys of a note's current lines, bullets and sentences. Items without any of `telltales` are skipped."""
    for item in _ITEM.split(note):
        stems = set(map(stem, words(item)))
        if not any(map(stems.issuperset, telltales)):
            continue
        for passage in {*item.split("\n"), *(" ".join(it.split()) for it in item.split("\n\n"))}:
            if (current := _DATE.sub("", passage.partition(REPLACES)[0])) and not current.startswith("~~"):
                yield from map(key, {current, *sentences(current)})
