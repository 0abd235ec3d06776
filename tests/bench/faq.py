"""Long technical prose with questions that its own authors wrote: the FAQs of Python and of Perl.

Each question is taken out of the text and becomes a query, whose evidence is any line of its answer. The variable
FAQ names the folder of sources, such as /usr/share/doc/python3.11/html/_sources/faq from Debian's python3.11-doc,
and PERL_FAQ the folder with perlfaq1.pod to perlfaq9.pod, such as /usr/share/perl/5.36/pod from perl-doc.
"""

import re
from pathlib import Path

from tests.bench.recall import Question, QuestionSet

SECTION = re.compile(r"^(\S.*)\n([-=~\"^'*])\2{3,}\n", re.MULTILINE)
ROLE = re.compile(r":[a-z:]+:(?=`)")
POD_SECTION = re.compile(r"^=head[12] (.*)\n", re.MULTILINE)
POD_MARKUP = re.compile(r"X<[^>]*>|[BCFILS]<([^<>]*)>|^=item ", re.MULTILINE)
DIRECTIVES = (".. ", "=over", "=back", "=cut", "=begin", "=end", "=for")


def python(folder):
    return question_set(Path(folder).glob("*.rst*"), rst_sections)


def perl(folder):
    return question_set(Path(folder).glob("perlfaq[1-9].pod"), pod_sections)


def rst_sections(text):
    parts = SECTION.split(ROLE.sub("", text))
    return zip(parts[1::3], parts[3::3], strict=True)


def pod_sections(text):
    parts = POD_SECTION.split(POD_MARKUP.sub(r"\1", text))
    return zip(map(str.strip, parts[1::2]), parts[2::2], strict=True)


def question_set(files, sections):
    notes, questions = {}, []
    for file in sorted(files):
        path, lines = file.name.partition(".")[0] + ".md", []
        for title, body in sections(file.read_text(encoding="utf-8")):
            is_question = title.endswith("?")
            if not is_question:
                lines += [f"## {title}", ""]
            first = len(lines) + 1
            lines += [line for line in body.strip("\n").split("\n") if not line.startswith(DIRECTIVES)] + [""]
            if is_question:
                answer = {(path, number) for number in range(first, len(lines)) if lines[number - 1].strip()}
                questions.append(Question(title.replace("`", ""), [answer]))
        notes[path] = "\n".join(lines)
    return QuestionSet("faq", notes, questions)
