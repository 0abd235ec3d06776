"""The findings of `hilo review`, one at a time. Each answer leads to the next."""

from collections import Counter

from starlette.responses import Response

from hilo.actions.review import dismiss, review, settle
from hilo.review.findings import KINDS, Remedy
from hilo.text.lines import unified_diff
from hilo.web.console import prose
from hilo.web.console.memory import frame
from hilo.web.console.page_templates import link
from hilo.web.console.visit import Visit, route


def queue(visit: Visit) -> Response:
    view, is_dismissed = frame.within_tree(visit), bool(visit.given("dismissed"))
    if visit.is_post:
        return _answer(visit)
    found = review(view, project := visit.given("project") or None)
    findings = found.dismissed if is_dismissed else found.findings
    wanted = visit.given("finding")
    usual = next((number for number, it in enumerate(findings, 1) if it.id == wanted), 1) if wanted else 1
    shown, kinds, first = frame.paged(visit, findings, 1, "at", usual), [], 1
    for kind, number in Counter(it.kind for it in findings).items():
        kinds.append((kind, number, frame.with_query(visit, at=first, finding="")))
        first += number
    return frame.page(
        visit,
        view,
        "review",
        found=found,
        project=project,
        shown=shown,
        kinds=kinds,
        titles=KINDS,
        is_dismissed=is_dismissed,
        action=frame.with_query(visit, at=shown.start + 1, finding=""),
        diff_of=lambda remedy: unified_diff(remedy.old.path, remedy.old.text, remedy.new),
        order_of=_as_an_order,
        as_html=prose.said_as_html,
    )


def _as_an_order(remedy: Remedy) -> str:
    """An effect such as `removes the line`, as a button says it: `Remove the line`."""
    verb, _, rest = remedy.effect.partition(" ")
    return f"{verb.removesuffix('s').capitalize()} {rest}"


def _answer(visit: Visit) -> Response:
    """The finding leaves the list, so the same address then shows the next."""
    view, finding, how, here = frame.within_tree(visit), visit.given("id"), visit.given("how"), frame.with_query(visit)
    if how == "restore":
        dismiss(view, [finding], undo=True)
        return frame.done(visit, here, "It is in the queue again.", None)
    if how == "dismiss":
        dismiss(view, [finding])
        undo = link(visit.request.url.path, tree=view.tree.id, dismissed="1", finding=finding)
        return frame.done(visit, here, "Dismissed.", undo)
    settled = settle(view, finding, how)
    return frame.done(visit, here, f"Settled in {settled.path}.", frame.undo_address(visit, settled.revision))


ROUTES = [route("/agents/{agent}/review", queue, posts=True)]
