"""The fleet: the report's table, the inbox, and the node's settings."""

from zoneinfo import ZoneInfo

from starlette.responses import Response

from hilo.actions.agents.home_setup import set_node_settings
from hilo.actions.health import delivery, inbox
from hilo.actions.health.status import status
from hilo.errors import HiloError, UsageError
from hilo.home.settings import node_settings
from hilo.text.display import count
from hilo.web.console import forms
from hilo.web.console.setting_fields import NODE_FIELDS
from hilo.web.console.visit import REFUSALS, Visit, route, status_of

_INBOX_ENTRIES = 60


def fleet(visit: Visit) -> Response:
    now, wanted = status(visit.home), visit.given("q").strip().lower()
    agents = sorted(
        (it for it in now.agents if wanted in it.name.lower()), key=lambda it: (not it.problems, not it.waiting_runs)
    )
    return visit.page("fleet", now=now, agents=agents, zone=ZoneInfo(now.timezone), wanted=wanted)


def reports(visit: Visit) -> Response:
    settings, error = node_settings(visit.home), None
    form = forms.filled(visit, settings, NODE_FIELDS)
    if visit.is_post:
        try:
            changes = form.changes | _targets(visit)
            set_node_settings(visit.home, changes)
            return visit.redirect("/inbox", "Saved." if changes else "Nothing was changed.")
        except REFUSALS as refusal:
            error = refusal
    return visit.page(
        "inbox",
        status_of(error),
        error=error,
        entries=inbox.entries(visit.home, _INBOX_ENTRIES),
        zone=settings.zone,
        form=form,
        new_targets=visit.form.get("notify", ""),
        clears_targets="clear_notify" in visit.form,
        # A target's address may hold its token.
        targets=[f"{it.partition('://')[0]}://…" if "://" in it else it for it in settings.notify],
    )


def send_report(visit: Visit) -> Response:
    if not visit.is_post:
        return visit.redirect("/inbox")
    inbox.post_report(visit.home)
    sent, failures = delivery.deliver(visit.home)
    if failures:
        raise HiloError(" ".join(failures), "The report is in the inbox, and the daemon tries again.")
    return visit.redirect("/inbox", f"Put the report in the inbox, and sent {count(sent, 'message')}.")


def _targets(visit: Visit) -> dict[str, object]:
    present, added = node_settings(visit.home).notify, visit.given("notify").split()
    for number, target in enumerate(added, len(present) + 1):
        if delivery.target_problem(visit.home, number, target):
            raise UsageError("The new target is no apprise URL, nor the name of a stored key.", "Nothing was changed.")
    kept = () if visit.given("clear_notify") else present
    return {"notify": list(dict.fromkeys([*kept, *added]))} if added or kept != present else {}


ROUTES = [route("/", fleet), route("/inbox", reports, posts=True), route("/inbox/send", send_report, posts=True)]
