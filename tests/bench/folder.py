"""A notes folder of home and work matters, asked in other words than it uses. Model-written and model-labelled.

In the file, `=== path` opens a note, and ` ?? ` after a line gives the questions that the line answers.
"""

import json
import tempfile
from pathlib import Path
from statistics import mean

from tests.bench import engines
from tests.bench.recall import Question, QuestionSet

LABELLED = Path(__file__).with_name("labelled")


def question_set():
    notes, questions = {}, []
    for note in (LABELLED / "notes_folder.txt").read_text(encoding="utf-8").split("=== ")[1:]:
        path, *lines = (line.partition(" ?? ") for line in note.splitlines())
        notes[path[0]] = "".join(f"{line[0]}\n" for line in lines)
        for number, (_, _, asked) in enumerate(lines, 1):
            questions += [Question(query, [{(path[0], number)}]) for query in asked.split(" | ") if query]
    return QuestionSet("folder", notes, questions)


def is_among(question, hits):
    ((path, line),) = question.evidence[0]
    return any(hit[0] == path and hit[1] <= line <= hit[2] for hit in hits)


def main():
    asked = question_set()
    queries = [question.query for question in asked.questions]
    prompts = (LABELLED / "unrelated_prompts.jsonl").read_text(encoding="utf-8").splitlines()
    unrelated = [json.loads(line)["text"] for line in prompts]
    print(f"{len(queries)} questions, {len(unrelated)} unrelated prompts\n")
    print("| engine | answer first | in 3 hits | in 10 hits | hits for an unrelated prompt |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        tree = engines.tree_of(asked.notes, scratch)
        for name, embedder in (("Hilo, hybrid", engines.EMBEDDER), ("Hilo, keywords", None)):
            answers = list(zip(asked.questions, engines.hilo(tree, queries, 10, embedder)[0], strict=True))
            shares = [mean(is_among(question, hits[:top]) for question, hits in answers) for top in (1, 3, 10)]
            noise = mean(map(len, engines.hilo(tree, unrelated, 10, embedder)[0]))
            print(f"| {name} | {' | '.join(f'{share:.2f}' for share in shares)} | {noise:.1f} |")
