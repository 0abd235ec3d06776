"""The ways out of a failed run that call no model: storing a key, accepting a batch, and what was set aside."""

from collections.abc import Sequence

from starlette.responses import Response

from hilo.actions.agents import keys
from hilo.actions.runs import manage, previews
from hilo.consolidate.runs.set_aside import in_words
from hilo.memory import reversal
from hilo.memory.etags import etag_of
from hilo.memory.history.diffs import described
from hilo.text.display import count, outcome_name
from hilo.web.console.visit import REFUSALS, SECRET_FIELD, Visit, route, status_of


def store_key(visit: Visit) -> Response:
    agent, error = visit.agent, None
    variable = agent.settings.api_key_env
    if visit.is_post:
        try:
            keys.set_key(visit.home, meant := visit.given("variable"), str(visit.form.get(SECRET_FIELD, "")))
            after = f"/agents/{agent.name}" + "/do/consolidate" * bool(visit.given("retry"))
            return visit.redirect(after, f"Stored the key as {meant}.")
        except REFUSALS as refusal:
            error = refusal
    return visit.page(
        "key",
        status_of(error),
        error=error,
        variable=variable,
        is_stored=variable in keys.stored_keys(visit.home),
        is_exported=keys.is_exported(variable),
        paying=previews.of_connection(agent),
        secret_field=SECRET_FIELD,
    )


def accept(visit: Visit) -> Response:
    agent, run = visit.agent, visit.given("target")
    back = f"/agents/{agent.name}/runs/{run}"
    if not visit.is_post:
        changes = manage.held_changes(agent, run)
        lines = ["This is what will be published, lost lines and all. Nobody pays for it, and it can be undone."]
        notes = [described(it) for it in changes]
        return visit.confirm("Accept the batch", lines, back, [("seen", _digest(changes))], notes=notes)
    done = manage.accept_batch(agent, run, lambda it: reversal.require_same(visit.given("seen"), _digest(it)))
    verified = f"{done.batches_verified} of {count(done.batches_total, 'batch')} verified"
    return visit.redirect(back, f"Accepted. {outcome_name(done.outcome)}: {verified}.")


def requeue(visit: Visit) -> Response:
    back = f"/agents/{visit.agent.name}"
    if not visit.is_post:
        return visit.redirect(back)
    queued = manage.requeue_set_aside(visit.agent, visit.given("conversation"))
    return visit.redirect(back, f"Queued {in_words(queued)} for the next run.")


def dismiss(visit: Visit) -> Response:
    agent, conversation = visit.agent, visit.given("conversation")
    back = f"/agents/{agent.name}"
    if not visit.is_post:
        lines = [f"{in_words(manage.set_aside_of(agent, conversation))} will not reach the notes. They stay stored."]
        return visit.confirm("Do without it", lines, back, [("conversation", conversation)])
    dismissed = manage.dismiss_set_aside(agent, conversation, lambda _: None)
    return visit.redirect(back, f"Dismissed {in_words(dismissed)}.")


def _digest(shown: Sequence[object]) -> str:
    return etag_of(repr(shown))


ROUTES = [
    route("/agents/{agent}/key", store_key, posts=True),
    route("/agents/{agent}/runs/{target}/accept", accept, posts=True),
    route("/agents/{agent}/set-aside/requeue", requeue, posts=True),
    route("/agents/{agent}/set-aside/dismiss", dismiss, posts=True),
]
