"""What these pages share: the tree in question, paging, and the way back after a change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from markupsafe import Markup
from starlette.responses import Response

from hilo.actions.notes.browse import known_projects
from hilo.errors import UsageError
from hilo.memory.view import View
from hilo.web.console.page_templates import link
from hilo.web.console.visit import Visit

# Nobody wants to return to these after a change.
_FORMS = ("/line", "/move", "/forget", "/edit", "/add", "/undo", "/remove", "/close")

Item = TypeVar("Item")


@dataclass(frozen=True)
class Paged(Generic[Item]):
    items: Sequence[Item]
    start: int  # how many come before these
    total: int
    earlier: str | None  # the addresses of the pages beside this one
    later: str | None


def paged(visit: Visit, items: Sequence[Item], size: int, key: str = "page", usual: int = 1) -> Paged[Item]:
    """The page whose number is given as `key`, or the last one if the list has become shorter."""
    pages = max(1, -(-len(items) // size))
    shown = min(visit.number(key) or usual, pages)
    earlier, later = (with_query(visit, **{key: it}) if 1 <= it <= pages else None for it in (shown - 1, shown + 1))
    return Paged(items[(shown - 1) * size : shown * size], (shown - 1) * size, len(items), earlier, later)


def line_numbers(visit: Visit) -> range:
    first, _, last = visit.given("lines").partition("-")
    if not all(it.isdecimal() and len(it) < 10 for it in (first or "0", last or "0")):
        raise UsageError("Those are not line numbers.", "Write them as 3 or 3-8.")
    return range(int(first), int(last or first) + 1) if first else range(0)


def with_query(visit: Visit, **changes: object) -> str:
    return link(visit.request.url.path, **{**visit.request.query_params, "notice": "", **changes})


def within_tree(visit: Visit) -> View:
    """The owner may look into every tree that the agent uses."""
    return View(visit.agent).seeing([visit.given("tree") or visit.agent.tree.id])


def project_names(view: View) -> list[str]:
    return sorted((it.name for it in known_projects(view) if not it.excluded), key=str.casefold)


def page(visit: Visit, view: View, template: str, status: int = 200, /, **values: object) -> Response:
    agent = view.agent
    shared = {"tree": view.tree, "trees": [agent.tree, *agent.enrolments()], "zone": agent.settings.zone}
    return visit.page(template, status, root=root(visit), **shared | values)


def root(visit: Visit) -> str:
    return f"/agents/{visit.agent.name}"


def note_address(view: View, path: str) -> str:
    return link(f"/agents/{view.agent.name}/memory/note", tree=view.tree.id, path=path)


def origin(visit: Visit, otherwise: str) -> str:
    """The page of this agent that the owner came from."""
    address = urlsplit(visit.given("back") or visit.request.headers.get("referer", ""))
    if not address.path.startswith(f"{root(visit)}/") or address.path.endswith(_FORMS):
        return otherwise
    return link(unquote(address.path), **{**dict(parse_qsl(address.query)), "notice": ""})


def done(visit: Visit, address: str, said: str, undo: str | None, anchor: str = "") -> Response:
    """Go to a page that says what was done. `undo` is the address at which it is taken back."""
    notice = Markup('{} <a href="{}" accesskey="u">Undo</a>').format(said, undo) if undo else said
    parts = urlsplit(address)
    response = visit.redirect(unquote(parts.path), notice, **dict(parse_qsl(parts.query)))
    response.headers["location"] += f"#{anchor}" * bool(anchor)
    return response


def undo_address(visit: Visit, revision: int | None) -> str | None:
    return link(f"{root(visit)}/runs/{revision}/undo") if revision else None
