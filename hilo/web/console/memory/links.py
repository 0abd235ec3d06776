"""The link graph."""

from starlette.responses import Response

from hilo.actions.organise import graph
from hilo.web.console import geometry
from hilo.web.console.memory import frame
from hilo.web.console.visit import Visit, route

_DRAWN = 28
_BROKEN_LISTED = 50


def links(visit: Visit) -> Response:
    view = frame.within_tree(visit)
    if centre := visit.given("path"):
        around = graph.neighbours(view, centre)
        listed = frame.paged(visit, around.neighbours, _DRAWN)
        ring = [it.path for it in listed.items]
        part = graph.part_of(view, [around.path, *ring])
        picture = geometry.ring(part, ring, around.path)
        return frame.page(visit, view, "graph", graph=part, picture=picture, around=around, listed=listed)
    sketch = graph.sketch(view, _DRAWN, {"shown": True, "hidden": False}.get(visit.given("contents")))
    picture = geometry.ring(sketch.graph, [it.path for it in sketch.graph.nodes], None)
    shown = {"graph": sketch.graph, "picture": picture, "sketch": sketch, "around": None}
    return frame.page(visit, view, "graph", listed=frame.paged(visit, sketch.graph.broken, _BROKEN_LISTED), **shown)


ROUTES = [route("/agents/{agent}/memory/graph", links)]
