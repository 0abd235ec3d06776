"""Confirming, following and stopping an operation. It uses the saved settings, never unsaved changes in the form."""

from contextlib import suppress

from starlette.responses import Response

from hilo.actions.runs import manage, operations, previews
from hilo.actions.runs.operations import TITLES
from hilo.consolidate.runs import Run
from hilo.errors import HiloError
from hilo.home.orders import Operation
from hilo.memory.agent import Agent
from hilo.memory.etags import etag_of
from hilo.web.console import recovery
from hilo.web.console.tasks import Task
from hilo.web.console.visit import Visit, route, status_of


def operate(visit: Visit) -> Response:
    agent, operation = visit.agent, operations.checked(visit.given("operation"))
    back, error = f"/agents/{agent.name}", None
    if visit.console.tasks.at_work(agent.name) or (operation != "index" and manage.working_run(agent)):
        return visit.redirect(f"{back}/working", "Nothing more was started." if visit.is_post else "")
    run = manage.stopped_run(agent, visit.given("run") or None) if operation in ("rebuild", "skip") else None
    preview = _preview(agent, operation, run)
    warnings = list(dict.fromkeys([*visit.console.tasks.heard(agent.name, preview.passing), *preview.warnings]))
    seen = etag_of(repr((agent.settings, run and (run.id, run.batches_verified))))
    if visit.is_post:
        if visit.given("seen") != seen:
            error = HiloError("The settings or the run have changed since you were asked.", "Nothing was started.")
        elif preview.paid_turns > visit.number("turns"):
            error = HiloError("There is more paid work than when you were asked.", "Nothing was started.")
        else:
            run_id, verified = (run.id, run.batches_verified) if run else (None, None)
            visit.console.tasks.start(agent, operation, run_id, verified, warnings)
            return visit.redirect(f"{back}/working")
    return visit.page(
        "confirm",
        status_of(error),
        error=error,
        title=TITLES[operation],
        lines=[*preview.lines, "This uses the saved settings, not changes that you have not saved."],
        warnings=warnings,
        cancel=back,
        fields=[("seen", seen), ("turns", str(preview.paid_turns)), ("run", run.id if run else "")],
        notes=(),
    )


def progress(visit: Visit) -> Response:
    """Progress has its own page, since an overview that reloaded itself would wipe its form."""
    agent = visit.agent
    task = visit.console.tasks.at_work(agent.name)
    run = None if _only_indexes(task) else manage.working_run(agent)
    if not (task or run):
        return visit.redirect(f"/agents/{agent.name}")
    is_stopping = bool(task and task.is_stopping) or manage.is_stopping(agent)
    return visit.page("working", task=task, run=run, is_stopping=is_stopping)


def stop(visit: Visit) -> Response:
    if visit.is_post:
        if task := visit.console.tasks.at_work(visit.agent.name):
            task.is_stopping = True
        if not _only_indexes(task):
            with suppress(HiloError):  # it has just ended, or has come to the index
                manage.stop_run(visit.agent)
    return visit.redirect(f"/agents/{visit.agent.name}/working")


def _only_indexes(task: Task | None) -> bool:
    """Whether a run that is at work meanwhile is another process's, and no part of this task."""
    return task is not None and task.operation == "index"


def _preview(agent: Agent, operation: Operation, run: Run | None) -> previews.Preview:
    if run:
        return previews.of_skipping(run) if operation == "skip" else previews.of_rebuilding(agent, run)
    return previews.of_indexing(agent) if operation == "index" else previews.of_consolidating(agent)


ROUTES = [
    route("/agents/{agent}/do/{operation}", operate, posts=True),
    route("/agents/{agent}/working", progress),
    route("/agents/{agent}/stop", stop, posts=True),
    *recovery.ROUTES,
]
