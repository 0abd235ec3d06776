"""A note as passages: pieces that are small, yet readable alone under their headings."""

import math
import re
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from hilo.memory import memories
from hilo.memory.paths import is_contents_page
from hilo.memory.projects.labels import without_project_name
from hilo.memory.tree import PROFILE
from hilo.text import conflicts, dates, front_matter
from hilo.text.markdown import Block, blocks, outline
from hilo.text.patterns import regex
from hilo.text.sentences import sentence_ends

MAX_CHARS = 900  # only a long sentence, or a text without any, comes near this
_USUAL_CHARS, _LEAST_CHARS = 450, 60
_WHOLE_ITEM_CHARS = 300  # a list item with sub-items
_MAX_HEADING_CHARS = 120
_MARKER = regex(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\] )?)?")
_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK = regex(r"\[([^\[\]]*)\]\([^()]*\)")
_POINTER = regex(r"\[\[|\]\((?!\w+://)|^[`*]*[\w/-]+\.md\b")
_HASHES = regex(r"^#+ ?| #+$")
_LETTER = regex(r"[^\W_]")
_PARAGRAPH_END = regex(r"\n\s*\n")


class Passage(NamedTuple):
    start_line: int
    end_line: int
    text: str  # as it stands in the note
    heading: str
    date: date | None
    signpost: bool  # it leads to facts rather than stating one: a contents entry, front matter, a bare heading
    in_conflict: bool = False  # it is one side of a merge that nobody has finished


def gist(text: str) -> str:
    """What is embedded: the passage without its bullet, date, comments, link targets or line breaks."""
    said = dates.split_leading_date(unmarked(text))[1]
    return " ".join(_LINK.sub(r"\1", without_comments(said)).split()) or text


def unmarked(text: str) -> str:
    marker = _MARKER.match(text)
    return text[marker.end() :] if marker else text


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "<!--" in text and "`" not in text else text


def passages(path: str, text: str) -> list[Passage]:
    if not (unmerged := conflicts.spans(text)):
        return _passages(path, text)
    found = _passages(path, conflicts.without_markers(text, unmerged))
    return [it._replace(in_conflict=conflicts.touches(unmerged, it.start_line, it.end_line)) for it in found]


def _passages(path: str, text: str) -> list[Passage]:
    note = _Note(path, text.split("\n"))
    found: list[Passage] = []
    childless: list[Passage] = []  # the last heading, until something stands under it
    level = 0
    for block in outline(text) or blocks(text):
        if block.kind == "Heading":
            if block.level <= level:
                found += childless
            level, childless = block.level, note.heading(block)
            if not any(passage.signpost for passage in childless):
                found += childless
                childless = []
        elif (
            new := note.front_matter(block)
            if block.kind == "FrontMatter"
            else note.block(block, note.headings, note.day)
        ):
            found += new
            childless = []
    return found + childless


class _Note:
    """Walks down a note, remembering the headings and the date that are in force."""

    def __init__(self, path: str, lines: list[str]) -> None:
        self._path, self._lines = path, lines
        self._is_contents = is_contents_page(path)
        self._sections = [(0, "", dates.first_date(without_project_name(path)))]  # level, headings so far, date

    @property
    def headings(self) -> str:
        return self._sections[-1][1]

    @property
    def day(self) -> date | None:
        return self._sections[-1][2]

    def front_matter(self, block: Block) -> list[Passage]:
        fields = front_matter.values(self._text(block.first + 1, block.last - 1))
        written = " ".join(fields.get(key, "") for key in ("date", "updated", "modified", "created"))
        title = fields.get("title") or fields.get("name", "")
        self._sections = [(0, _under("", title), self.day or dates.first_date(written))]
        if memories.as_id(fields.get("id", "")):
            return []  # a memory's id, kind and source say nothing about its subject
        return self._span(block.first + 1, block.last - 1, self.headings, self.day, signpost=True)

    def heading(self, block: Block) -> list[Passage]:
        """Enter a heading's section. The heading comes back as a signpost, or as plain text if it is very long."""
        title = " ".join(self._lines[block.first : max(block.last, block.first + 1)])
        title = _HASHES.sub("", without_comments(title).strip(" >")).strip()
        while self._sections[-1][0] >= block.level:
            self._sections.pop()
        above = self.headings
        self._sections.append((block.level, _under(above, title), dates.first_date(title) or self.day))
        is_text = len(title) > _MAX_HEADING_CHARS or block.last > block.first + 1
        is_template = block.level == 1 and (self._is_contents or self._path.endswith(PROFILE))
        return [] if is_template and not is_text else self._span(block.first, block.last, above, self.day, not is_text)

    def block(self, block: Block, heading: str, day: date | None) -> list[Passage]:
        """A short block whole; a long list item or table by its parts, each under the block's opening line."""
        if block.kind == "Bullets":
            return self._bullets(block, heading, day)
        parts = block.children
        if not parts or (block.kind == "Item" and len(self._text(block.first, block.last)) <= _WHOLE_ITEM_CHARS):
            return self._span(block.first, block.last, heading, day)
        own_day, opening = dates.split_leading_date(unmarked(self._lines[block.first]))
        inner, day = _under(heading, opening.strip("| :")), own_day or day
        found, line = [], block.first
        for part in parts[1:] if block.kind == "Table" and len(parts) > 1 else parts:
            if block.kind != "Table":
                found += self._span(line, part.first - 1, heading, day)
            if part.last >= line:
                found += self.block(part, heading if part.first == block.first else inner, day)
            line = max(line, part.last + 1)
        return found + self._span(line, block.last, inner, day)

    def _bullets(self, run: Block, heading: str, day: date | None) -> list[Passage]:
        day_of, is_contents = dates.leading_date, self._is_contents
        return [
            Passage(number, number, line.rstrip(), heading, day_of(line[2:]) or day, is_contents and _points(line[2:]))
            for number, line in enumerate(self._lines[run.first : run.last + 1], run.first + 1)
        ]

    def _span(self, first: int, last: int, heading: str, day: date | None, signpost: bool = False) -> list[Passage]:
        whole = self._text(first, last)
        if "<!--" in whole and whole.lstrip().startswith("<!--"):
            whole = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), whole)
        said = unmarked(whole)
        day = dates.leading_date(said) or day
        signpost = signpost or (self._is_contents and _points(said))
        if first == last and len(whole) <= _USUAL_CHARS:
            return (
                [Passage(first + 1, first + 1, whole.strip(), heading, day, signpost)] if _LETTER.search(said) else []
            )
        found, line = [], first + 1
        for piece in _pieces(whole):
            if _LETTER.search(text := piece.strip()):
                start = line + piece.count("\n", 0, piece.index(text[0]))
                found.append(Passage(start, start + text.count("\n"), text, heading, day, signpost))
            line += piece.count("\n")
        return found

    def _text(self, first: int, last: int) -> str:
        return "\n".join(self._lines[first : last + 1])


def _points(said: str) -> bool:
    return _POINTER.search(said) is not None


def _under(headings: str, title: str) -> str:
    title = _LINK.sub(r"\1", title[: 10 * _MAX_HEADING_CHARS])[:_MAX_HEADING_CHARS]
    return f"{headings} > {title}" if headings and title and title != headings else headings or title


def _pieces(text: str) -> Iterator[str]:
    """Pieces of similar length that add up to the text."""
    start = 0
    while (left := len(text) - start) > _USUAL_CHARS:
        window, aim = text[start : start + MAX_CHARS], left / math.ceil(left / _USUAL_CHARS)
        length = len(window)
        for ends in islice(_cuts(window), None if left > MAX_CHARS else 1):
            if ends := [end for end in ends if _LEAST_CHARS < end < left - _LEAST_CHARS]:
                length = min((abs(end - aim), end) for end in ends)[1]
                break
        yield window[:length]
        start += length
    yield text[start:]


def _cuts(text: str) -> Iterator[list[int]]:
    """The places where a text may be cut, the best kind first: after a sentence or paragraph, a line, a word."""
    # Prose that goes on in lower case has met an abbreviation.
    sentences = [end for end in sentence_ends(text) if not "a" <= text[end : end + 1] <= "z"]
    yield sentences + [found.end() for found in _PARAGRAPH_END.finditer(text)]
    for gap in (r"\n", r"\s"):
        yield [found.end() for found in re.finditer(gap, text)]
