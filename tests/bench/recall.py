"""Evidence recall within a reading budget, for any engine that returns line ranges.

An engine is charged for every line that it returns, so large chunks buy nothing: the score is the share of a
question's evidence that lies within the first BUDGET characters of its hits.
"""

from dataclasses import dataclass
from statistics import mean

BUDGETS = (2_000, 6_000)


@dataclass(frozen=True)
class Question:
    query: str
    evidence: list[set[tuple[str, int]]]  # each piece as its (path, line) places; reading any one of them finds it


@dataclass(frozen=True)
class QuestionSet:
    name: str
    notes: dict[str, str]
    questions: list[Question]


def lines_read(lines, hits, budget):
    """The distinct lines of the hits, best hit first, until the budget is spent."""
    read = set()
    for path, first, last in hits:
        for number in range(first, min(last, len(lines[path])) + 1):
            if (path, number) not in read:
                budget -= len(lines[path][number - 1]) + 1
                if budget < 0:
                    return read
                read.add((path, number))
    return read


def recalls(question_set, answers):
    """For each question and its hits, the recall at each of BUDGETS."""
    lines = {path: text.split("\n") for path, text in question_set.notes.items()}
    rows = []
    for question, hits in zip(question_set.questions, answers, strict=True):
        reads = [lines_read(lines, hits, budget) for budget in BUDGETS]
        rows.append([mean(bool(places & read) for places in question.evidence) for read in reads])
    return rows
