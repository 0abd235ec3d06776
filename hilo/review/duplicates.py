"""Statements that add nothing to another of the same project."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import islice

from hilo.review.findings import DUPLICATE, Finding, Lines, Remedy
from hilo.review.statements import Statement, terms_of
from hilo.review.subjects import have_one_subject
from hilo.text.same_statement import repeats

_FEWEST_WORDS = 3
_SHARED = 0.4
_MOST_COMPARED = 20
_CODE = re.compile(r"`[^`]+`")
# The same step may be due twice in one procedure, or once in each of two.
_STEP = re.compile(r"\s*(?:\d+[.)]|[-*+] \[.\])\s")


def duplicates(statements: Sequence[Statement], is_owners: Callable[[Lines], bool]) -> Iterator[Finding]:
    """`statements` are one project's. Each is compared only with those that hold all its words."""
    termed = [(it, terms_of(it.words)) for it in statements if not _STEP.match(it.lines.text)]
    # A statement can only repeat one that stands before it here: a fuller one, or else a newer one.
    termed.sort(key=lambda it: (len(it[1]), it[0].lines.date or date.min), reverse=True)
    holding: defaultdict[str, set[int]] = defaultdict(set)
    for number, (statement, terms) in enumerate(termed):
        if len(terms) < _FEWEST_WORDS:
            return
        fuller = set.intersection(*sorted((holding[term] for term in terms), key=len))
        near = (termed[it][0] for it in sorted(fuller, reverse=True) if len(terms) >= _SHARED * len(termed[it][1]))
        if original := next((it for it in islice(near, _MOST_COMPARED) if _repeats(statement, it)), None):
            is_equal = _repeats(original, statement)
            swap = is_equal and is_owners(statement.lines) and not is_owners(original.lines)
            yield _finding(statement, original) if swap else _finding(original, statement)
        else:
            for term in terms:
                holding[term].add(number)


def _repeats(copy: Statement, original: Statement) -> bool:
    """Whether the copy says what the original does, with or without the original's reason."""
    ours, *theirs = map(_with_one_word_for_why, (copy.words, original.words, original.claim.partition(", not ")[0]))
    is_same = any(_CODE.findall(ours) == _CODE.findall(it) and repeats(ours, it) for it in theirs)
    return is_same and have_one_subject(copy, original)


def _with_one_word_for_why(words: str) -> str:
    return words.replace(", since ", " because ")


def _finding(kept: Statement, copy: Statement) -> Finding:
    remedies = Remedy("keep-1", "removes the second", copy.lines), Remedy("keep-2", "removes the first", kept.lines)
    return Finding(DUPLICATE, kept.project, "The second adds nothing to the first.", (kept.lines, copy.lines), remedies)
