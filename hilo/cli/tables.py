"""Laying out a table. rich's own takes two seconds for a thousand rows."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from rich.cells import cell_len, chop_cells

RULE = "─"
_GAP = "  "

# Each cell's text and style.
Line = list[tuple[str, str]]


def lines_of(columns: Sequence[str], rows: Sequence[Line], numeric: Sequence[bool], room: int | None) -> Iterator[Line]:
    """The table's lines, in padded pieces. Cells are folded if the table is wider than `room`."""
    heading = [(it, "bold") for it in columns]
    widths = [
        max(cell_len(it) for text, _ in cells for it in text.split("\n")) for cells in zip(heading, *rows, strict=True)
    ]
    gaps = len(_GAP) * (len(widths) - 1)
    while room and sum(widths) + gaps > room and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    yield from _folded(heading, widths, numeric)
    yield [(RULE * (sum(widths) + gaps), "")]
    for row in rows:
        yield from _folded(row, widths, numeric)


def _folded(row: Line, widths: list[int], numeric: Sequence[bool]) -> Iterator[Line]:
    parts = [_parts(text, width) for (text, _), width in zip(row, widths, strict=True)]
    for depth in range(max(map(len, parts))):
        line = []
        for (_, style), its, width, is_number in zip(row, parts, widths, numeric, strict=True):
            text = its[depth] if depth < len(its) else ""
            padding = " " * (width - cell_len(text))
            line += [(padding + text if is_number else text + padding, style), (_GAP, "")]
        yield line[:-1]


def _parts(text: str, width: int) -> list[str]:
    if cell_len(text) <= width and "\n" not in text:
        return [text]
    lines = (it for line in text.split("\n") for it in wrap(line, max(width, 1), break_on_hyphens=False))
    # `wrap` counts characters, and a wide one takes two cells.
    return [part for line in lines for part in (chop_cells(line, width) if cell_len(line) > width else [line])]
