"""Evidence recall of Hilo and of a bare FTS5 table. The `peers` benchmark gives memsearch's."""

import os
import tempfile
from functools import partial
from statistics import mean

from tests.bench import engines, faq, locomo, long_replies
from tests.bench.recall import BUDGETS, recalls

ENGINES = {
    "Hilo, hybrid, default limit": partial(engines.hilo, limit=None),
    "Hilo, hybrid": partial(engines.hilo, limit=100),
    "Hilo, keywords": partial(engines.hilo, limit=100, embedder=None),
    "bare FTS5": partial(engines.bare_fts5, limit=100),
}


def measure(question_set, compared):
    queries = [question.query for question in question_set.questions]
    with tempfile.TemporaryDirectory() as folder:
        tree = engines.tree_of(question_set.notes, folder)
        return {name: recalls(question_set, engine(tree, queries)[0]) for name, engine in compared.items()}


def cell(results, engine):
    rows = [row for result in results for row in result[engine]]
    return " / ".join(f"{mean(column):.3f}" for column in zip(*rows, strict=True))


def report(compared):
    columns = {}
    for kind in ("notes", "dialogue"):
        results = [measure(question_set, compared) for question_set in locomo.question_sets(kind)]
        columns[kind] = results
        columns[f"{kind}, tuned five"] = results[: locomo.TUNED_ON]
        columns[f"{kind}, other five"] = results[locomo.TUNED_ON :]
    if folder := os.environ.get("LONG_REPLIES"):
        results = [measure(question_set, compared) for question_set in long_replies.question_sets(folder)]
        columns |= {"long replies": results, "tuned half": results[::2], "other half": results[1::2]}
    for name, variable, read in (("Python FAQ", "FAQ", faq.python), ("Perl FAQ", "PERL_FAQ", faq.perl)):
        if folder := os.environ.get(variable):
            columns[name] = [measure(read(folder), compared)]
    print(f"Evidence recall in the first {' / '.join(f'{budget:,}' for budget in BUDGETS)} characters\n")
    print(f"| engine | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for engine in compared:
        print(f"| {engine} | {' | '.join(cell(results, engine) for results in columns.values())} |")
    counts = (sum(len(result[engine]) for result in results) for results in columns.values())
    print(f"| questions | {' | '.join(f'{count:,}' for count in counts)} |")


def main():
    report(ENGINES)
