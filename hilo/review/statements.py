"""A note as the statements that a review compares: its bullets and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from hilo.index.passages import unmarked
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import labels_by_line
from hilo.review.findings import Lines
from hilo.text import conflicts, front_matter
from hilo.text.dates import first_date, split_leading_date
from hilo.text.markdown import Block, blocks
from hilo.text.terms import content_words

_MAX_CHARS = 1_000
# A bracket of a word or two, or one that sets a condition, belongs to the claim.
_ASIDE = re.compile(
    r"[.;!](?:\s|$)| [—–-] |,? (?:because|since|so that)\b|, (?:chosen|which|so|as|at the \w+'s)\b"
    r"| \((?!on |in |if |when |only |unless |except )(?=(?:[^ )]+ ){2}|was |replaces )"
)
_ATTRIBUTION = re.compile(r"(?i)the (?:agent|owner|user) (?:found|said|says|noted|reported|confirmed) (?:that )?")


@dataclass(frozen=True)
class Statement:
    lines: Lines
    project: Project | None
    # The words without list marker, date and attribution, on one line.
    words: str
    # The nearest heading, followed by the bullets that the statement is nested in.
    under: str

    @property
    def claim(self) -> str:
        """The words before any reason or remark."""
        return _ASIDE.split(self.words, maxsplit=1)[0]


def terms_of(text: str) -> set[str]:
    """`content_words`, but quicker over many lines, since the same chunks keep coming back."""
    return set[str]().union(*map(_terms_of_chunk, text.split()))


_terms_of_chunk = lru_cache(maxsize=20_000)(content_words)


def statements_in(path: str, text: str, projects: Projects) -> Iterator[Statement]:
    """Code, tables, long paragraphs and both sides of a merge conflict are left out."""
    labels, in_conflict = labels_by_line(path, text), conflicts.spans(text)
    text = conflicts.without_markers(text, in_conflict)
    lines = text.split("\n")
    note_date = first_date(front_matter.values(front_matter.fields_and_body(text)[0]).get("date", ""))

    project_of = {label: label.project(projects) for label in labels.labels}

    def of_block(block: Block, under: str) -> Iterator[Statement]:
        if any(child.kind != "Paragraph" for child in block.children):
            for child in (it for it in block.children if it.kind == "Item"):
                yield from of_block(child, f"{under} > {lines[block.first].strip()}")
            return
        written, first = "\n".join(lines[block.first : block.last + 1]).rstrip(), block.first + 1
        last = first + written.count("\n")
        if len(written) > _MAX_CHARS or written.endswith(":") or conflicts.touches(in_conflict, first, last):
            return
        day, words = split_leading_date(" ".join(unmarked(written).split()))
        words = words[lead.end() :] if (lead := _ATTRIBUTION.match(words)) else words
        place = Lines(path, first, last, written, day or first_date(under) or note_date)
        yield Statement(place, project_of[labels.at(first)], words, under)

    heading = ""
    for block in blocks(text):
        if block.kind == "Heading":
            heading = lines[block.first].strip("# ")
        elif block.kind in ("Item", "Paragraph"):
            yield from of_block(block, heading)
