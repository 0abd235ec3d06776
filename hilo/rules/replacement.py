"""Whether a statement plainly replaces an earlier one. In doubt both stay, each with its date."""

import re
from dataclasses import dataclass

from hilo.rules.clauses import clauses_of, has, plain
from hilo.rules.prose import sentences
from hilo.rules.vocabulary import ADVERB, MONTH, WEEKDAY, any_of
from hilo.text.terms import content_words

_CHANGE = any_of("now, moved, changed, switched, instead, from now on, went (?:up|down) to, raised, lowered")
_VERB = any_of("""is, are, has, have, uses?, runs?, listens?, go(?:es)?, happens?, starts?, lives?, costs?, moved,
    changed, switched, went, was, got, deploy, ship, release, meet, bill""")
_OLD_VALUE = r"\b(?:not|instead of|rather than|from(?! now))\b(?: on| at| in| the| port)* ([\w:./-]+)"
_SHAPES = {"weekday": rf"\b{WEEKDAY}", "month": MONTH, "time": r"\b\d\d?(?::\d\d ?(?:[ap]m)?| ?[ap]m)\b"}
_SHAPES |= {"day": r"\b\d\d?(?:st|nd|rd|th)\b", "number": r"(?<![\w:.])\d+(?:[.,]\d+)*(?![\w:]| [ap]m)"}
_SAYS_NOTHING = content_words("now moved changed switched instead new actually called named went up down back")


@dataclass(frozen=True)
class _Setting:
    """A statement read as "this subject has these values"."""

    subject: frozenset[str]
    values: frozenset[tuple[str, str]]
    rest: frozenset[str]


def announces_change(text: str) -> bool:
    return has(_CHANGE, plain(text)) or any(clause.corrects for clause in clauses_of(text)[:1])


def replaces(new: str, old: str) -> bool:
    """Whether `new`, which announces a change, gives the subject of `old` another value and says nothing more."""
    if len(sentences(old)) > 1 or len(clauses_of(old)) != 1 or has(r"\b(?:and|not|never)\b", plain(old)):
        return False
    first = sentences(new)[0]
    later, earlier = _setting(first), _setting(old)
    if not later or not earlier or later.subject != earlier.subject or has(r"\b(?:also|too|as well)\b", plain(first)):
        return False
    shapes = [sorted(shape for shape, _ in it.values) for it in (later, earlier)]
    return shapes[0] == shapes[1] and later.values != earlier.values and later.rest <= earlier.rest


def _setting(sentence: str) -> _Setting | None:
    clauses = clauses_of(sentence.replace("`", ""))
    if not clauses or not (verb := re.search(rf" (?:{ADVERB} )*({_VERB})", clauses[0].text)):
        return None
    clause = clauses[0]
    subject, rest = clause.text[: verb.start()], re.sub(_OLD_VALUE, "", clause.text[verb.end() :])
    if subject in ("we", "i"):
        subject = f"{subject} {verb[1]}" if verb[1] in ("deploy", "ship", "release", "meet", "bill") else ""
    values = set()
    for shape, pattern in _SHAPES.items():
        values |= {(shape, value) for value in re.findall(pattern, rest)}
        rest = re.sub(rf"{pattern}s?", "", rest)
    # After "is", a name is the value; after other verbs it tells two facts apart.
    if not values and verb[1] == "is" and (names := clause.names.intersection(rest.split())):
        values = {("name", " ".join(sorted(names)))}
        rest = " ".join(word for word in rest.split() if word not in names)
    named = content_words(subject) - _SAYS_NOTHING
    if not named or not values or has(r"\bnot\b", rest):
        return None
    return _Setting(frozenset(named), frozenset(values), frozenset(content_words(rest) - _SAYS_NOTHING))
