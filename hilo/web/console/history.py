"""Runs and other changes: their checks, their diffs, and taking them back."""

from starlette.responses import Response

from hilo.actions.history import changes
from hilo.actions.history.annotated_diff import annotated
from hilo.actions.history.undo import Undoing, can_undo, undo
from hilo.actions.runs import manage, previews
from hilo.consolidate.runs import Run
from hilo.consolidate.verify.findings import CHECKS
from hilo.memory import reversal
from hilo.memory.etags import etag_of
from hilo.text.display import count
from hilo.web.console import forms
from hilo.web.console.setting_fields import AGENT_FIELDS
from hilo.web.console.visit import Visit, route

_LISTED = 50


def runs(visit: Visit) -> Response:
    """Each list has its own place: `before` is a run, and `changes_before` a revision."""
    agent = visit.agent
    found = manage.list_runs(agent, _LISTED + 1, visit.given("before") or None)
    others = changes.listed(agent, _LISTED + 1, visit.number("changes_before") or None)
    return visit.page(
        "runs",
        runs=[(run, result, manage.state_of(agent, run)) for run, result in found[:_LISTED]],
        others=others[:_LISTED],
        has_older_runs=len(found) > _LISTED,
        has_older_changes=len(others) > _LISTED,
        at={key: visit.given(key) for key in ("before", "changes_before")},
        zone=agent.settings.zone,
    )


def change(visit: Visit) -> Response:
    """A run, or one revision."""
    agent, target = visit.agent, visit.given("target")
    if (owner := changes.other_owner(agent, target)) is not None:
        return visit.redirect(f"/agents/{owner}/runs/{target}")
    if isinstance(found := changes.find(agent, target), Run):
        return _run(visit, found)
    skipped = visit.number("skip")
    return visit.page(
        "change",
        made=found,
        notes=annotated(agent, found.revision, skipped, _LISTED),
        following=skipped + _LISTED if skipped + _LISTED < found.notes else None,
        undoable=can_undo(found.author) and not found.undone,
        zone=agent.settings.zone,
    )


def _run(visit: Visit, run: Run) -> Response:
    agent = visit.agent
    return visit.page(
        "run",
        run=run,
        result=manage.show_run(agent, run.id)[1],
        state=manage.state_of(agent, run),
        diffs={it.revision: annotated(agent, it.revision) for it in run.batches if it.revision},
        checks=CHECKS,
        agent=agent,
        paying=previews.of_connection(agent),
        form=forms.filled(visit, agent.settings, AGENT_FIELDS),
        zone=agent.settings.zone,
    )


def take_back(visit: Visit) -> Response:
    agent, target = visit.agent, visit.given("target")
    view, back = changes.view_of(agent, target), f"/agents/{agent.name}/runs/{target}"
    if not visit.is_post:
        preview = undo(view, target, partial=True, dry_run=True)
        effect = f"It changes {count(len(preview.notes), 'note')} and withdraws "
        effect += f"{count(preview.handovers_withdrawn, 'handover')}. Later edits stay, and an undo can be undone."
        left = [f"Left as it is: {it}" for it in preview.conflicts]
        fields, warnings = [("seen", _digest(preview))], [*left, *preview.warnings]
        return visit.confirm(f"Undo {preview.extent}", [effect], back, fields, notes=preview.notes, warnings=warnings)
    seen = visit.given("seen")
    done = undo(view, target, partial=True, approve=lambda preview: reversal.require_same(seen, _digest(preview)))
    return visit.redirect(back, f"Undid {done.extent}, as revision {done.revision}.")


def _digest(preview: Undoing) -> str:
    return etag_of(repr(preview))


ROUTES = [
    route("/agents/{agent}/runs", runs),
    route("/agents/{agent}/runs/{target}", change),
    route("/agents/{agent}/runs/{target}/undo", take_back, posts=True),
]
