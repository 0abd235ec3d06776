"""Whether two statements say the same. Close wording is not enough: a number, a "may" or a "not" can be the point."""

import re

from hilo.text.patterns import regex
from hilo.text.terms import content_words, is_function_word
from hilo.text.tokens import stem, words

_NEGATION = regex(r"\b(?:not|no|never|none|nothing|cannot|without|avoid|stop|dont)\b|n['’]t\b", re.IGNORECASE)
_QUANTITY = regex(r"[-−+<>$€£¥]?\d+(?:[.,:]\d+)*[%€]?")
_DATE = regex(r"^\W*\d{4}-\d\d-\d\d:")
# Words that can be added or dropped without changing a statement.
_SLIGHT = frozenset(
    "a an the our my we i is are am be do does that of also please really just remember sure make kindly and".split()  # noqa: SIM905
)
# What follows one of these is bound to it: "from savings" is not "to savings".
_DIRECTIONS = frozenset({"from", "to", "into", "before", "after", "by", "than"})
_LIMITS = frozenset({"only", "unless", "except"})
_MOST_OF = 0.6


def is_negative(text: str) -> bool:
    return _NEGATION.search(text) is not None


def keeps_all(new: str, old: str) -> bool:
    """Whether `new` keeps every meaningful word and quantity of `old`, and its negation if it has one."""
    kept = content_words(" ".join(word for word in words(_DATE.sub("", old)) if word not in _SLIGHT))
    return kept <= content_words(new) and _quantities(old) <= _quantities(new) and is_negative(old) <= is_negative(new)


def repeats(new: str, old: str) -> bool:
    """Whether `new` adds nothing to `old`, and takes no condition from it."""
    ours, theirs = _terms(new), _terms(old)
    if not ours:
        return new.casefold().split() == old.casefold().split()
    if is_negative(new) != is_negative(old) or _quantities(new) != _quantities(old) or _swaps_roles(ours, theirs):
        return False
    dropped = (term.partition(" ")[0] for term in set(theirs) - set(ours))
    if set(ours) - set(theirs) or any(is_function_word(word) or word in _LIMITS for word in dropped):
        return False
    return len(set(ours)) >= _MOST_OF * len(set(theirs))


def _quantities(text: str) -> set[str]:
    return set(_QUANTITY.findall(_DATE.sub("", text)))


def _terms(text: str) -> list[str]:
    terms, direction = [], ""
    for word in words(text):
        if word in _DIRECTIONS:
            direction = f"{word} "
        elif word not in _SLIGHT:
            terms.append(direction + (word if is_function_word(word) or word in _LIMITS else stem(word)))
            direction = ""
    return terms


def _swaps_roles(ours: list[str], theirs: list[str]) -> bool:
    """Whether two terms have changed places, as in "tabs, not spaces" and "spaces, not tabs"."""
    common = [[it for it in dict.fromkeys(said) if it in other] for said, other in ((ours, theirs), (theirs, ours))]
    return sum(mine != other for mine, other in zip(*common, strict=True)) == 2
