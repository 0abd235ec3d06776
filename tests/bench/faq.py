"""Long technical prose with questions that its own authors wrote: the FAQ of Python's documentation.

Each question is taken out of the text and becomes a query, whose evidence is any line of its answer. The variable
FAQ names the folder of sources, such as /usr/share/doc/python3.11/html/_sources/faq from Debian's python3.11-doc.
"""

import re
from pathlib import Path

from tests.bench.recall import Question, QuestionSet

SECTION = re.compile(r"^(\S.*)\n([-=~\"^'*])\2{3,}\n", re.MULTILINE)
ROLE = re.compile(r":[a-z:]+:(?=`)")


def question_set(folder):
    notes, questions = {}, []
    for file in sorted(Path(folder).glob("*.rst*")):
        path, lines = file.name.partition(".")[0] + ".md", []
        parts = SECTION.split(ROLE.sub("", file.read_text(encoding="utf-8")))
        for title, body in zip(parts[1::3], parts[3::3], strict=True):
            is_question = title.endswith("?")
            if not is_question:
                lines += [f"## {title}", ""]
            first = len(lines) + 1
            lines += [line for line in body.strip("\n").split("\n") if not line.startswith(".. ")] + [""]
            if is_question:
                answer = {(path, number) for number in range(first, len(lines)) if lines[number - 1].strip()}
                questions.append(Question(title.replace("`", ""), [answer]))
        notes[path] = "\n".join(lines)
    return QuestionSet("faq", notes, questions)
