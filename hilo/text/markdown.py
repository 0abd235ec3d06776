"""The block structure of a markdown text, with line numbers."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from hilo.text.front_matter import FRONT_MATTER, has_only_fields

_KINDS = {"Heading", "Paragraph", "Item", "CodeBlock", "HtmlBlock", "Table", "TableHead", "TableRow"}
_MAX_DEPTH = 8
# A short bullet of one line that opens no other block and is no task.
_BULLET = r"[-*] (?!\d+[.)]|\[[xX]\])(?:\*\*|[`\[\"(])?[^\W_].{,400}(?:\n|\Z)"
_OUTLINE_PART = re.compile(rf"(#{{1,6}}) .*\n?|((?:{_BULLET})++)|\n+")


@dataclass(slots=True)
class Block:
    """One block of a text. A list or a quote is no block itself: its contents take its place."""

    kind: str
    first: int  # lines count from 0 here, and `last` is included
    last: int
    level: int = 0  # of a heading
    children: list["Block"] = field(default_factory=list)


def outline(text: str) -> list[Block] | None:
    """The blocks of a note that is only headings and short bullets, as Hilo writes them; None for any other.

    No parser is needed for those, and each run of bullets comes as one block of the kind "Bullets".
    """
    (found, text), at, line = _front_matter_apart(text), 0, 0
    while part := _OUTLINE_PART.match(text, at):
        if part[1]:
            found.append(Block("Heading", line, line, len(part[1])))
        elif part[2]:
            found.append(Block("Bullets", line, line + part[2].count("\n", 0, -1)))
        at, line = part.end(), line + part[0].count("\n")
    return found if at == len(text) and "\r" not in text else None


def blocks(text: str) -> list[Block]:
    import pyromark

    page = Block("Page", 0, 0)
    page.children, text = _front_matter_apart(text)
    text = text.expandtabs(4)  # or a tab-indented item would begin on the line before it
    line_ends = list(accumulate(len(line) + 1 for line in text.encode().split(b"\n")))
    enclosing = [(page, line_ends[-1])]
    events: Any = pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES)
    for event, span in events:
        if "Start" not in event:
            continue
        tag = event["Start"]
        kind = tag if isinstance(tag, str) else next(iter(tag))
        if kind not in _KINDS:
            continue
        while span["start"] >= enclosing[-1][1]:
            enclosing.pop()
        block = Block(kind, bisect_right(line_ends, span["start"]), bisect_right(line_ends, span["end"] - 1))
        if kind == "Heading":
            block.level = int(tag[kind]["level"][1])
        if len(enclosing) <= _MAX_DEPTH:
            enclosing[-1][0].children.append(block)
            enclosing.append((block, span["end"]))
    return list(_with_gaps(page.children, text.split("\n")))


def _front_matter_apart(text: str) -> tuple[list[Block], str]:
    """Its block, if there is any, and the text with blank lines in its place."""
    if not ((front := FRONT_MATTER.match(text)) and has_only_fields(front[1])):
        return [], text
    header = front[0].removesuffix("\n")
    last = header.count("\n")
    return [Block("FrontMatter", last - header.lstrip().count("\n"), last)], "\n" * last + text[len(header) :]


def _with_gaps(found: list[Block], lines: list[str]) -> Iterator[Block]:
    """The blocks, plus a paragraph for each line that the parser skips as a link definition: `[Priya]: accountant`."""
    line = 0
    for block in [*found, Block("End", len(lines), len(lines))]:
        if line < block.first:
            yield from (Block("Paragraph", each, each) for each in range(line, block.first) if lines[each].strip())
        if block.kind != "End":
            yield block
        line = block.last + 1
