"""A note as the values that a snapshot keeps of it."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from hilo.errors import HiloError
from hilo.index.passages import Passage, passages, without_comments
from hilo.index.snapshot import ASKS, CONTINUES_TURN, LEAD, ONLY_ASKS, OPENS_SECTION, SIGNPOST, digest
from hilo.index.turns import continuations
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.projects.labels import LineLabels, labels_by_line
from hilo.memory.tree import Tree
from hilo.text import front_matter
from hilo.text.sentences import typed_sentences
from hilo.text.tokens import stems

# The first word after a date or a number in a list, and an article.
_SUBJECT = re.compile(r"[0-9 ]*(?:(?:an?|the|my|our) +)?([^ ]*)")
_AROUND_THE_NAME = re.compile(r"^@root/|\.\w+$")
_QUESTION_MARK = re.compile(r"\?(?!\w)|？")  # not the one in a URL


class ParsedNote(NamedTuple):
    digest: bytes
    problem: str | None
    outline: bytes
    # In one row, for each passage: its place, first and last line, text, heading, whether in conflict, and stems.
    passages: list[int | str]
    # For each run of passages with a label: the place of the first, their number, and the label.
    labels: list[tuple[int, int, str, str, str]]


def read_note(tree: Tree, path: str) -> tuple[str, str | None]:
    """The note's text, and the reason if it could not be read."""
    try:
        return tree.read(path) or "", None
    except NotesUnavailableError:
        raise  # no fault of this note, which must not be stored as empty
    except HiloError as error:
        return "", str(error)


def parse(path: str, text: str, problem: str | None = None) -> ParsedNote:
    found = passages(path, text)
    names = stems(f"{_AROUND_THE_NAME.sub('', path)} {front_matter.aliases(text)}").split()
    titles = {heading: _title_stems(heading, names) for heading in {it.heading for it in found}}
    rows: list[int | str] = []
    for place, (first, last, said, heading, _, _, in_conflict) in enumerate(found):
        words = stems(without_comments(said))
        subject = _SUBJECT.match(words)
        words = f"{words} {LEAD}{subject[1] if subject else ''} {titles[heading]}"
        rows += place, first, last, said, heading, +in_conflict, words  # sqlite3 is slow to bind a bool
    labels = list(_labelled_runs(found, labels_by_line(path, text)))
    return ParsedNote(digest(text), problem, _outline(found), rows, labels)


def _labelled_runs(found: Sequence[Passage], labels: LineLabels) -> Iterator[tuple[int, int, str, str, str]]:
    if not any(map(any, labels.labels)):
        return
    place = 0
    for label, run in groupby(labels.at(passage.start_line) for passage in found):
        size = len(list(run))
        if any(label):
            yield place, size, *label
        place += size


def _outline(found: Sequence[Passage]) -> bytes:
    outline, heading_before = list[int](), None
    for (_, _, text, heading, day, signpost, _), continues in zip(found, continuations(found), strict=True):
        flags = SIGNPOST * signpost + OPENS_SECTION * (heading != heading_before) + CONTINUES_TURN * continues
        if ("?" in text or "？" in text) and _QUESTION_MARK.search(text):
            # "I moved to Oslo. Any tips?" states something too.
            flags += ASKS + ONLY_ASKS * all(it.rstrip().endswith(("?", "？")) for it in typed_sentences(text))
        outline += len(text), day.toordinal() if day else 0, flags
        heading_before = heading
    return array("i", outline).tobytes()


def _title_stems(heading: str, names: list[str]) -> str:
    """The stems of a passage's headings, and those of the note's names that the headings do not repeat."""
    titled = stems(heading).split()
    return " ".join(titled + [word for word in names if word not in titled])
