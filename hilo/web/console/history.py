"""Runs and other changes: their checks, their diffs, and taking them back."""

from starlette.responses import Response

from hilo.actions.history import log
from hilo.actions.history.annotated_diff import annotated
from hilo.actions.history.undo import Undoing, can_undo, undo
from hilo.actions.runs.manage import list_runs, show_run
from hilo.consolidate.verify.findings import CHECKS
from hilo.memory import reversal
from hilo.memory.etags import etag_of
from hilo.memory.view import View
from hilo.text.display import count
from hilo.web.console.visit import Visit, route

_LISTED = 50


def runs(visit: Visit) -> Response:
    agent = visit.agent
    others = [it for it in log.log(View(agent), limit=4 * _LISTED).revisions if not it.run][:_LISTED]
    return visit.page("runs", runs=list_runs(agent, _LISTED), others=others, zone=agent.settings.zone)


def change(visit: Visit) -> Response:
    """A run, or one revision."""
    agent, target = visit.agent, visit.given("target")
    entries = log.diff(View(agent), target).revisions
    run, result = (None, None) if target.isdecimal() else show_run(agent, target)
    return visit.page(
        "change",
        target=target,
        run=run,
        result=result,
        entries=entries,
        diffs={it.revision: annotated(agent, it.revision) for it in entries if it.revision},
        undoable=any(can_undo(it.author) and not it.undone for it in entries),
        checks=CHECKS,
        zone=agent.settings.zone,
    )


def take_back(visit: Visit) -> Response:
    agent, target = visit.agent, visit.given("target")
    back = f"/agents/{agent.name}/runs/{target}"
    if not visit.is_post:
        preview = undo(View(agent), target, partial=True, dry_run=True)
        effect = f"It changes {count(len(preview.notes), 'note')} and withdraws "
        effect += f"{count(preview.handovers_withdrawn, 'handover')}. Later edits stay, and an undo can be undone."
        left = [f"Left as it is: {it}" for it in preview.conflicts]
        lines, fields = [effect, *left, *preview.warnings], [("seen", _digest(preview))]
        return visit.confirm(f"Undo {preview.extent}", lines, back, fields, notes=preview.notes)
    seen = visit.given("seen")
    done = undo(
        View(agent), target, partial=True, approve=lambda preview: reversal.require_same(seen, _digest(preview))
    )
    return visit.redirect(back, f"Undid {done.extent}, as revision {done.revision}.")


def _digest(preview: Undoing) -> str:
    return etag_of(repr(preview))


ROUTES = [
    route("/agents/{agent}/runs", runs),
    route("/agents/{agent}/runs/{target}", change),
    route("/agents/{agent}/runs/{target}/undo", take_back, posts=True),
]
