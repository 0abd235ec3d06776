"""The geometry of the charts and the graph. Templates turn it into SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from hilo.index.graph import Graph
from hilo.recall.frames import one_line

WIDTH, HEIGHT = 300, 100
_RADIUS = 215
_LABEL_CHARS = 26


@dataclass(frozen=True)
class Point:
    day: date
    value: int
    x: float
    y: float


@dataclass(frozen=True)
class Spot:
    path: str
    label: str
    x: float
    y: float
    anchor: str  # of its label: start, middle or end


@dataclass(frozen=True)
class Picture:
    spots: list[Spot]
    strokes: list[tuple[Spot, Spot, str]]  # with the edge's kind


def over_time(values: Mapping[date, int], top: int = 0) -> list[Point]:
    """The points of a line chart, oldest first. The scale starts at zero, and reaches `top` at least."""
    first, days, top = min(values), (max(values) - min(values)).days, max(*values.values(), top, 1)
    return [
        Point(day, value, round(WIDTH * ((day - first).days / days if days else 0.5), 1), height_of(value, top))
        for day, value in values.items()
    ]


def height_of(value: int, top: int) -> float:
    return round(HEIGHT * (1 - value / max(top, 1)), 1)


def ring(graph: Graph, paths: Sequence[str], centre: str | None) -> Picture:
    """Notes on the two sides of a circle, in even rows, so that no label covers another."""
    titles = {node.path: one_line(node.title, _LABEL_CHARS) for node in graph.nodes}
    spots, rows = {}, math.ceil(len(paths) / 2)
    for number, path in enumerate(it for it in paths if it in titles):
        side, row = (1, number) if number < rows else (-1, 2 * rows - 1 - number)
        y = _RADIUS * ((2 * row + 1) / rows - 1)
        x = side * math.sqrt((1.08 * _RADIUS) ** 2 - y**2)
        spots[path] = Spot(path, titles[path], round(x, 1), round(y, 1), "start" if side > 0 else "end")
    if centre in titles:
        spots[centre] = Spot(centre, titles[centre], 0, 0, "middle")
    drawn = (edge for edge in graph.edges if edge.source in spots and edge.target in spots)
    strokes = [(spots[it.source], spots[it.target], it.kind) for it in drawn if centre in (None, it.source, it.target)]
    return Picture(list(spots.values()), strokes)
