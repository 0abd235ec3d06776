"""Statements of one project that say the same but for one value, or for a "not"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from hilo.review.findings import CONTRADICTION, Finding, Remedy
from hilo.review.statements import Statement, terms_of
from hilo.review.subjects import have_one_subject, variants_in
from hilo.text.terms import content_words

# More statements of one form than this are a list or a series of measurements.
_MOST_OF_A_FORM = 4
_SHAPES = {
    "weekday": r"(?:mon|tues|wednes|thurs|fri|satur|sun)day(?=s?\b)",
    "number": r"v?\d+(?:[.,:]\d+)*(?: ?[ap]m\b)?",
    "packages": r"(?:npm|pnpm|yarn|bun)\b",
    "python_packages": r"(?:pip|poetry|uv|pipenv)\b",
    "database": r"(?:postgres(?=(?:ql)?\b)|mysql|mariadb|sqlite|mongodb)",
    "tests": r"(?:jest|vitest|mocha)\b",
    "indent": r"(?:tabs|spaces)\b",
    "state": r"(?:enabled|disabled|true|false)\b",
    "name": r"(?:(?<=\bis )|(?<=\bis called )|(?<=\bis named ))(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)$",
}
_VALUE = re.compile(
    r"(?<![\w#/.-])(?:" + "|".join(f"(?P<{name}>{it})" for name, it in _SHAPES.items()) + r")(?:s\b|ql\b)?", re.I
)
# A claim holds now if it has one of these verbs. A value before the verb names the subject: "Worker 2 uses…".
_HOLDS = re.compile(
    r"(?i)\b(?:is|are|must|should|always|never|(?:use|run|listen|require|need|prefer|want|deploy|ship|close|open|start"
    r"|expire|live|happen|cost|target|allow|meet|release)s?|go(?:es)?|do(?:es)?|don['’]t)\b"
)
_NO_RIVAL = re.compile(r"(?i)\b(?:also|too|as well|another|both|either|was|were|had|did)\b")
_NOT = re.compile(r"(?i)\b(?:not|never|no longer)\b|(?:\bdo|\bdoes)?n['’]t\b")
_CONDITION = re.compile(r"(?i)\b(?:before|after|until|from|to|above|below|with|without|if|when)\b")
_SAYS_NOTHING = content_words("now always currently still actually runs listens set")


@dataclass(frozen=True)
class _Claim:
    statement: Statement
    values: tuple[str, ...]
    is_denied: bool


def contradictions(statements: Sequence[Statement]) -> Iterator[Finding]:
    """`statements` are one project's. Only those of one form are compared, and each with the newest."""
    by_form: defaultdict[object, list[_Claim]] = defaultdict(list)
    for statement in _with_a_shared_subject(statements):
        if read := _form_and_claim(statement):
            by_form[read[0]].append(read[1])
    for claims in by_form.values():
        if 1 < len(claims) <= _MOST_OF_A_FORM:
            claims.sort(key=lambda it: it.statement.lines.date or date.min)
            for place, older in enumerate(claims):
                found = (_finding(older, newer) for newer in reversed(claims[place + 1 :]))
                yield from [it for it in found if it][:1]


def _with_a_shared_subject(statements: Sequence[Statement]) -> Iterator[Statement]:
    """Most statements are alone with their subject, and need no closer reading."""
    by_subject: defaultdict[frozenset[str], list[Statement]] = defaultdict(list)
    for statement in statements:
        if verb := _HOLDS.search(statement.words):
            subject = _NOT.sub(" ", statement.words[: verb.start()])
            by_subject[frozenset(terms_of(subject) - _SAYS_NOTHING)].append(statement)
    return (it for alike in by_subject.values() if len(alike) > 1 for it in alike)


def _form_and_claim(statement: Statement) -> tuple[object, _Claim] | None:
    claim = statement.claim.replace("`", "")
    if not (verb := _HOLDS.search(claim)) or _NO_RIVAL.search(claim):
        return None
    subject, rest = claim[: verb.start()], claim[verb.start() :]
    values = list(_VALUE.finditer(rest))
    terms = terms_of(_NOT.sub(" ", f"{subject} {_VALUE.sub(' ', rest)}")) - _SAYS_NOTHING
    if len(terms) + len(values) < 3 and not (values and terms):
        return None
    conditions = frozenset(it.lower() for it in _CONDITION.findall(claim))
    form = frozenset(terms), conditions, variants_in(statement.words), tuple(it.lastgroup for it in values)
    said = tuple(it[it.lastgroup or 0].lower().replace(",", "").replace(" ", "").removeprefix("v") for it in values)
    return form, _Claim(statement, said, bool(_NOT.search(claim)))


def _finding(older: _Claim, newer: _Claim) -> Finding | None:
    if not (reason := _difference(older, newer)) or not have_one_subject(older.statement, newer.statement):
        return None
    first, second = older.statement.lines, newer.statement.lines
    which = "older" if first.date and second.date and first.date < second.date else "first"
    remedies = Remedy("keep-2", f"removes the {which}", first), Remedy("keep-1", "removes the other", second)
    return Finding(CONTRADICTION, newer.statement.project, reason, (first, second), remedies)


def _difference(older: _Claim, newer: _Claim) -> str | None:
    # "Python 3" and "Python 3.12" agree.
    pairs = zip(older.values, newer.values, strict=True)
    differing = [(a, b) for a, b in pairs if not (f"{a}.".startswith(f"{b}.") or f"{b}.".startswith(f"{a}."))]
    if older.is_denied != newer.is_denied:
        return None if differing else "One denies what the other says."
    is_swap = len(differing) == 2 and differing[0] == differing[1][::-1]
    # Two things can both be ruled out.
    if is_swap or (len(differing) == 1 and not older.is_denied):
        return "One says {}, the other {}.".format(*differing[0])
    return None
