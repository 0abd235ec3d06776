"""Correcting lines, editing a whole note, and adding a memory. No refusal loses what was typed."""

import re
from collections.abc import Callable
from functools import wraps

from starlette.responses import Response

from hilo.actions.notes.find_lines import FoundLines, find_lines
from hilo.actions.notes.read import read_note
from hilo.actions.notes.remember import agree, remember
from hilo.actions.notes.revise import MAX_REVISED_CHARS, as_edited, revise
from hilo.errors import HiloError, UsageError
from hilo.memory import memories
from hilo.memory.etags import StaleError
from hilo.memory.history import origins
from hilo.memory.projects.labels import GENERAL
from hilo.memory.references import Located
from hilo.memory.view import View
from hilo.text.display import place
from hilo.text.lines import plain, unified_diff
from hilo.web.console.memory import frame
from hilo.web.console.memory.notes import reasons
from hilo.web.console.visit import REFUSALS, Visit, route, status_of

_INSTRUCTION = "instruction"
_LINES_AROUND = 3


def _keeping_the_typing(editor: Callable[[Visit], Response]) -> Callable[[Visit], Response]:
    """Where the note itself has gone, and its form with it, the text is still shown."""

    @wraps(editor)
    def answer(visit: Visit) -> Response:
        try:
            return editor(visit)
        except REFUSALS as error:
            if "text" not in visit.form:
                raise
            return visit.page("unsaved", status_of(error), error=error, text=visit.given("text"))

    return answer


def chosen_lines(visit: Visit, view: View) -> FoundLines:
    numbers, key = frame.line_numbers(visit), visit.given("key")
    if not numbers or not re.fullmatch(r"(?:-?[0-9]{1,19})?", key) or abs(int(key or 0)) >= 2**63:
        raise UsageError("The address names no line.", "Choose one in a note.")
    return find_lines(view, visit.given("path"), numbers[0], numbers[-1], int(key) if key else None)


@_keeping_the_typing
def correct(visit: Visit) -> Response:
    found = chosen_lines(visit, view := frame.within_tree(visit))
    note, back = found.note, frame.origin(visit, frame.note_address(view, found.note.path))
    # By its number alone, a second try after a refusal would replace whichever line has come to stand there.
    line = {"lines": f"{found.first}-{found.last}", "key": str(origins.digest(found.text.partition("\n")[0]))}
    if opening := visit.pinned(note.etag or "", back=back, **line):
        return opening
    is_memory = found.target.start_line is None
    text, error = visit.given("text", found.text if is_memory else as_edited(found.text)), None
    if visit.is_post:
        try:
            revision = revise(found.target, text, visit.given("etag")).revision
            said = f"Corrected {place(note.label, found.first, found.last)}." if revision else "It says that already."
            return frame.done(visit, back, said, frame.undo_address(visit, revision), f"L{found.first}")
        except REFUSALS as refusal:
            error = refusal
    numbered = list(enumerate(note.text.split("\n"), 1))
    return frame.page(
        visit,
        view,
        "line",
        status_of(error),
        found=found,
        around=numbered[max(found.first - 1 - _LINES_AROUND, 0) : found.last + _LINES_AROUND],
        reasons=reasons(view, note.path, range(found.first, found.last + 1)),
        text=text,
        back=back,
        **_guard(visit, error, note.etag),
    )


@_keeping_the_typing
def edit(visit: Visit) -> Response:
    view = frame.within_tree(visit)
    note = read_note(view, visit.given("path"))
    if len(note.text) > MAX_REVISED_CHARS:
        next_step = f"Correct single lines here, or open {view.tree.file(note.path)} in your editor."
        raise UsageError(f"{note.path} is above {MAX_REVISED_CHARS:,} characters.", next_step)
    if opening := visit.pinned(note.etag or ""):
        return opening
    present, error = memories.said_in(note.text), None
    text, kind = plain(visit.given("text", present)), visit.given("kind", note.kind or "")
    if visit.is_post:
        try:
            new_kind = kind if note.kind and kind != note.kind else None
            saved = revise(Located(view, note.path), text, visit.given("etag"), kind=new_kind)
            said = f"Saved {saved.path}." if saved.revision else "It says that already."
            undo = frame.undo_address(visit, saved.revision)
            return frame.done(visit, frame.note_address(view, saved.path), said, undo)
        except REFUSALS as refusal:
            error = refusal
    replaced = unified_diff(note.path, present, text) if isinstance(error, StaleError) else None
    shown = {"note": note, "text": text, "kind": kind, "kinds": memories.KINDS, "replaced": replaced}
    return frame.page(visit, view, "edit", status_of(error), **shown, **_guard(visit, error, note.etag))


def _guard(visit: Visit, error: Exception | None, present: str | None) -> dict[str, object]:
    """The form's ETag and error. Only the page that shows the newer text hands out the newer ETag."""
    if not isinstance(error, StaleError):
        return {"etag": visit.given("etag"), "error": error}
    cause = "The note has changed since you opened it, so nothing was saved."
    return {"etag": present, "error": HiloError(cause, "Your text is still in the box. Compare, and save again.")}


def add(visit: Visit) -> Response:
    view = frame.within_tree(visit)
    if opening := visit.pinned(""):
        return opening
    text, kind, project = visit.given("text"), visit.given("kind", "fact"), visit.given("project") or GENERAL
    error, twin, force = None, None, visit.is_post and bool(visit.given("force"))
    if visit.is_post:
        try:
            if kind == _INSTRUCTION:
                saved = agree(view, text, force=force, project=project)
            else:
                saved = remember(view, text, kind, force=force, warm=visit.console.warm, project=project)
            if saved.outcome == "saved":
                undo = frame.undo_address(visit, saved.revision)
                return frame.done(visit, frame.note_address(view, saved.path), "Remembered.", undo)
            twin = saved
        except REFUSALS as refusal:
            error = refusal
    shown = {"text": text, "kind": kind, "project": project, "twin": twin, "error": error}
    choices = {"kinds": (*memories.KINDS, _INSTRUCTION), "projects": frame.project_names(view)}
    return frame.page(visit, view, "add", 409 if twin else status_of(error), **shown, **choices)


ROUTES = [
    route("/agents/{agent}/memory/line", correct, posts=True),
    route("/agents/{agent}/memory/edit", edit, posts=True),
    route("/agents/{agent}/memory/add", add, posts=True),
]
