"""Forgetting and moving, which are done only as they were previewed, and restoring what was forgotten."""

from starlette.responses import Response

from hilo.actions.history.forget import Forgetting, forget
from hilo.actions.history.unforget import list_forgotten, unforget
from hilo.actions.notes.find_lines import FoundLines
from hilo.actions.notes.read import read_note
from hilo.actions.notes.search_everywhere import owners_view
from hilo.actions.projects.move import Moved, move
from hilo.memory import reversal
from hilo.memory.etags import etag_of
from hilo.memory.references import Located
from hilo.memory.view import View
from hilo.web.console.memory import frame
from hilo.web.console.memory.editors import chosen_lines
from hilo.web.console.page_templates import link
from hilo.web.console.visit import REFUSALS, Visit, route, status_of

_FORGOTTEN_LISTED = 30


def forget_lines(visit: Visit) -> Response:
    found = _lines_or_note(visit, view := frame.within_tree(visit))
    note, back = found.note, frame.origin(visit, frame.note_address(view, found.note.path))
    done = forget(
        view,
        found.target.place,
        tree=view.tree.scope,
        etag=note.etag,
        dry_run=not visit.is_post,
        approve=lambda preview: _require_seen(visit, preview),
    )
    if not visit.is_post:
        return frame.page(visit, view, "forget", found=found, preview=done, seen=_digest(done), back=back)
    if "/memory/note?" in back and any(it.path == note.path and it.change == "deleted" for it in done.notes):
        back = link(f"{frame.root(visit)}/memory", tree=view.tree.id)
    undo = link(f"{frame.root(visit)}/memory/forgotten", id=done.id)
    return frame.done(visit, back, " ".join(["Forgotten.", *done.warnings]), undo)


def move_lines(visit: Visit) -> Response:
    found = _lines_or_note(visit, view := frame.within_tree(visit))
    project, back = visit.given("project"), frame.origin(visit, frame.note_address(view, found.note.path))
    moved, error = None, None
    try:
        if project:
            moved = move(
                found.target,
                project,
                etag=found.note.etag,
                dry_run=not visit.is_post,
                approve=lambda preview: _require_seen(visit, preview),
            )
    except REFUSALS as refusal:
        error = refusal
    if moved and moved.revision:
        said = f"Moved to {moved.project}, in {moved.path}."
        return frame.done(visit, back, said, frame.undo_address(visit, moved.revision))
    choices = {"projects": frame.project_names(view), "project": project}
    same = {key: visit.given(key) for key in ("path", "lines", "key")} | {"tree": view.tree.id, "back": back}
    shown = {"found": found, "preview": moved, "seen": moved and _digest(moved), "back": back, "same": same}
    return frame.page(visit, view, "move", status_of(error), error=error, **shown, **choices)


def forgotten(visit: Visit) -> Response:
    view, wanted = owners_view(visit.agent), visit.number("id")
    if visit.is_post:
        restored = unforget(View(visit.agent), wanted)
        said = " ".join(["Restored.", *restored.warnings])
        return visit.redirect(f"{frame.root(visit)}/runs/{restored.revision}", said)
    entries = [it for it in list_forgotten(view) if wanted in (0, it.id)]
    return frame.page(visit, view, "forgotten", listed=frame.paged(visit, entries, _FORGOTTEN_LISTED), wanted=wanted)


def _lines_or_note(visit: Visit, view: View) -> FoundLines:
    if visit.given("lines"):
        return chosen_lines(visit, view)
    note = read_note(view, visit.given("path"))
    return FoundLines(note, 1, note.total_lines, Located(view, note.path))


def _digest(preview: Forgetting | Moved) -> str:
    return etag_of(repr(preview.notes))


def _require_seen(visit: Visit, preview: Forgetting | Moved) -> None:
    reversal.require_same(visit.given("seen"), _digest(preview))


ROUTES = [
    route("/agents/{agent}/memory/forget", forget_lines, posts=True),
    route("/agents/{agent}/memory/move", move_lines, posts=True),
    route("/agents/{agent}/memory/forgotten", forgotten, posts=True),
]
