"""Short statements among an assistant's long replies: 29 questions of LongMemEval-S (Wu and others).

Its authors made the questions and the evidence labels. The data stays out of this repository: the variable
LONG_REPLIES names a folder with a folder for each question, which holds `memory/` and `questions.jsonl`.
"""

import json
from pathlib import Path

from tests.bench.recall import Question, QuestionSet


def question_sets(folder):
    files = sorted(Path(folder).glob("*/questions.jsonl"), key=lambda file: (len(str(file)), file))
    return [question_set(file) for file in files]


def question_set(file):
    memory = file.with_name("memory")
    notes = {note.relative_to(memory).as_posix(): note.read_text(encoding="utf-8") for note in memory.rglob("*.md")}
    asked = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    questions = [Question(it["query"], [set(map(tuple, places)) for places in it["evidence"]]) for it in asked]
    return QuestionSet(file.parent.name, notes, questions)
