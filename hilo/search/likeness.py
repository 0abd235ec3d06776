"""Whether two statements say the same. Close wording is not enough: a number, a name or a "not" can be the point."""

import re

from hilo.index.words import stem, words
from hilo.search.terms import content_words, is_function_word

_NEGATION = re.compile(r"\b(?:not|no|never|none|nothing|cannot|without|avoid|stop|dont)\b|n['’]t\b", re.IGNORECASE)
_PARTICULAR = re.compile(r"(?<![\w.])(?:\S*\d\S*|\w+[_./@]\w\S*)|(?<=[\w,] )[A-Z]\w+|`[^`]+`")
_SAME_MEANING = 0.9
_MOST_OF = 0.6


def is_negative(text: str) -> bool:
    return _NEGATION.search(text) is not None


def particulars(text: str) -> set[str]:
    """The stems of its numbers, identifiers and names."""
    return content_words(" ".join(_PARTICULAR.findall(text)))


def repeats(new: str, old: str, cosine: float | None = None) -> bool:
    """Whether `new` adds nothing to `old`."""
    ours, theirs = _stems(new), _stems(old)
    if not ours:
        return new.casefold().split() == old.casefold().split()
    if is_negative(new) != is_negative(old) or _swaps_roles(ours, theirs):
        return False
    shared = len(set(ours) & set(theirs))
    if shared == len(set(ours)):
        return shared >= _MOST_OF * len(set(theirs))
    # With a word of its own for one of theirs, it may as well say the opposite.
    only_adds = set(theirs) <= set(ours) and particulars(new) <= set(theirs)
    return only_adds and len(set(ours)) - shared == 1 and (cosine or 0) >= _SAME_MEANING


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words(text) if not is_function_word(word) or word in ("before", "after")]


def _swaps_roles(ours: list[str], theirs: list[str]) -> bool:
    """As "tabs, not spaces" does to "spaces, not tabs"."""
    common = [[it for it in dict.fromkeys(said) if it in other] for said, other in ((ours, theirs), (theirs, ours))]
    return sum(mine != other for mine, other in zip(*common, strict=True)) == 2
