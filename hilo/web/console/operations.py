"""Confirming and starting an operation. It uses the saved settings, never unsaved changes in the form."""

from starlette.responses import Response

from hilo.actions.runs import operations
from hilo.actions.runs.estimate import cost_in_words, estimate
from hilo.actions.runs.manage import stopped_run
from hilo.actions.runs.operations import TITLES
from hilo.consolidate.cost.payer import payer
from hilo.consolidate.runs import Run
from hilo.errors import HiloError
from hilo.home.orders import Operation
from hilo.index.embedders import disclosure
from hilo.memory.agent import Agent
from hilo.memory.etags import etag_of
from hilo.text.display import count
from hilo.web.console.visit import Visit, route


def operate(visit: Visit) -> Response:
    agent, operation = visit.agent, operations.checked(visit.given("operation"))
    back, settings = f"/agents/{agent.name}", etag_of(repr(agent.settings))
    run = stopped_run(agent, visit.given("run") or None) if operation in ("rebuild", "skip") else None
    seen = f"{settings} {run.id} {run.batches_verified}" if run else settings
    if not visit.is_post:
        lines = [
            *_what_it_does(agent, operation, run),
            "This uses the saved settings, not changes that you have not saved.",
        ]
        return visit.confirm(TITLES[operation], lines, back, [("seen", seen), ("run", run.id if run else "")])
    if visit.given("seen") != seen:
        raise HiloError("The settings or the run have changed since you were asked.", "Nothing was started; try again.")
    visit.console.tasks.start(agent, operation, run.id if run else None, run.batches_verified if run else None)
    return visit.redirect(f"{back}/working")


def progress(visit: Visit) -> Response:
    """Progress has its own page, since an overview that reloaded itself would wipe its form."""
    name = visit.agent.name
    if (task := visit.console.tasks.of(name)) and not task.outcome:
        return visit.page("working", task=task)
    return visit.redirect(f"/agents/{name}")


def _what_it_does(agent: Agent, operation: Operation, run: Run | None) -> list[str]:
    if operation == "index":
        free = "Nobody pays, and nothing leaves this machine."
        return ["The search index is brought up to the notes.", disclosure(agent.settings) or free]
    if run and operation == "skip":
        return [f"Nothing of the batch at which run {run.id} stands will reach the notes. Nobody pays for this."]
    if run:
        paid = f"It is paid by {paying}." if (paying := payer(agent)) else "No account pays for it."
        again = f"{count(len(run.batches), 'batch')}, {run.batches_verified} of them verified already"
        return [f"Run {run.id} starts again from the last checkpoint: {again}. Saved notes stay.", paid]
    planned = estimate(agent)
    by = agent.settings.model_in_use or "rules"
    work = f"{count(planned.batches_total, 'batch')} of {count(planned.pending_messages, 'pending message')}, by {by}."
    return [work, cost_in_words(planned.connection, planned.estimated_tokens, planned.estimated_dollars, planned.payer)]


ROUTES = [route("/agents/{agent}/do/{operation}", operate, posts=True), route("/agents/{agent}/working", progress)]
