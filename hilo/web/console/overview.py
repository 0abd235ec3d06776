"""An agent's overview, and changing the settings of one agent or several."""

from dataclasses import replace

from starlette.responses import Response

from hilo.actions.agents.settings import set_agent_settings
from hilo.actions.health.status import status
from hilo.consolidate.cost.payer import payer
from hilo.errors import UsageError
from hilo.index.embedders import disclosure
from hilo.text.display import count
from hilo.web.console import forms
from hilo.web.console.forms import AGENT_FIELDS
from hilo.web.console.visit import Visit, route


class _UnconfirmedError(Exception):
    """The owner has yet to agree that text will leave the machine. The arguments say which text."""


def overview(visit: Visit) -> Response:
    agent, error = visit.agent, None
    here = f"/agents/{agent.name}"
    values = was = forms.values_of(agent.settings, AGENT_FIELDS)
    if visit.is_post:
        values, was = forms.entered(visit, AGENT_FIELDS), forms.shown_before(visit, AGENT_FIELDS)
        try:
            return _save(visit, [agent.name], forms.changed(values, was), here)
        except UsageError as refusal:
            error = refusal
    now = status(visit.home, [agent.name])
    return visit.page(
        "overview",
        400 if error else 200,
        error=error,
        agent=agent,
        agent_status=now.agents[0],
        zone=agent.settings.zone,
        payer=payer(agent),
        leaves=disclosure(replace(agent.settings, semantic=True)),
        task=visit.console.tasks.of(agent.name),
        fields=AGENT_FIELDS,
        values=values,
        was=was,
    )


def bulk(visit: Visit) -> Response:
    names, ticked, error = visit.each_given("selected"), visit.each_given("change"), None
    if not names:
        return visit.redirect("/", "Tick the agents to edit first.")
    for name in names:
        visit.home.agent_folder(name)
    values = forms.entered(visit, AGENT_FIELDS)
    if visit.is_post:
        try:
            if not ticked or not all(values.get(key) for key in ticked):
                raise UsageError("Tick each setting to change, and give it a value.", "Nothing was changed.")
            return _save(visit, names, {key: values[key] for key in ticked}, "/")
        except UsageError as refusal:
            error = refusal
    shown = {"names": names, "fields": AGENT_FIELDS, "values": values, "ticked": ticked}
    return visit.page("bulk", 400 if error else 200, error=error, **shown)


def _save(visit: Visit, names: list[str], changes: dict[str, str], back: str) -> Response:
    agreed = visit.each_given("agreed")

    def disclose(text: str) -> None:
        if text not in agreed:
            raise _UnconfirmedError(text)

    if not changes:
        return visit.redirect(back, "Nothing was changed.")
    try:
        set_agent_settings(visit.home, names, changes, disclose)
    except _UnconfirmedError as asked:
        again = [(key, str(value)) for key, value in visit.form.multi_items() if key != "csrf"]
        return visit.confirm("Send text off this machine", [*asked.args], back, [*again, ("agreed", asked.args[0])])
    said = ", ".join(field.label.lower() for field in AGENT_FIELDS if field.key in changes)
    return visit.redirect(back, f"Saved for {names[0] if len(names) == 1 else count(len(names), 'agent')}: {said}.")


ROUTES = [route("/agents/{agent}", overview, posts=True), route("/bulk", bulk, posts=True)]
