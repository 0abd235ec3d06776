"""Telling a corrected spelling from a changed fact."""

import re
from difflib import SequenceMatcher

from hilo.text.patterns import regex

_ARTICLES = frozenset({"a", "an", "the", "teh", "hte"})
# Names of days and months can be spelled much alike, and never mean the same.
_CALENDAR = regex(r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|june|july|(?:septem|novem|decem)ber")
_NEGATION = regex(r"\b(?:not?|never|cannot)\b|n['’]?t\b(?<![aeiu]nt)|[不没未无非]")
_OPPOSITE_PREFIXES = ("un", "non", "in", "im", "dis", "de")
_LONGEST = 5_000


def only_respelled(old: str, new: str) -> bool:
    """Whether the texts differ only by slips: of a few letters, an article, a doubled word, case or punctuation."""
    old, new = old.casefold(), new.casefold()
    if max(len(old), len(new)) > _LONGEST or _substance(old) != _substance(new):
        return False
    before, after = _words(old), _words(new)
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return all(_is_slip(before[i:j], after[k:m]) for kind, i, j, k, m in edits if kind != "equal")


def _substance(text: str) -> tuple[list[str], int]:
    return [it for it in text if it.isnumeric()], len(_NEGATION.findall(text))


def _words(text: str) -> list[str]:
    words = [word for word in re.findall(r"\w+", re.sub("['’]", "", text)) if word not in _ARTICLES]
    return [word for word, previous in zip(words, ["", *words], strict=False) if word != previous]


def _is_slip(old_words: list[str], new_words: list[str]) -> bool:
    if len(old_words) == len(new_words) > 1 and "".join(old_words) != "".join(new_words):
        return all(_is_slip([old], [new]) for old, new in zip(old_words, new_words, strict=True))
    short, long = sorted(("".join(old_words), "".join(new_words)), key=len)
    if sorted(short) == sorted(long):
        return True
    if (_CALENDAR.fullmatch(short) and _CALENDAR.fullmatch(long)) or long in (it + short for it in _OPPOSITE_PREFIXES):
        return False
    same = sum(block.size for block in SequenceMatcher(None, short, long, autojunk=False).get_matching_blocks())
    return bool(short) and len(long) > 2 and len(long) - same <= (2 if len(long) > 6 else 1)
