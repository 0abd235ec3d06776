"""An agent's overview, and changing the settings of one agent or several."""

from dataclasses import replace

from starlette.responses import Response

from hilo.actions.agents.settings import set_agent_settings
from hilo.actions.health.status import status
from hilo.actions.runs import previews
from hilo.actions.runs.manage import waiting_set_aside
from hilo.errors import UsageError
from hilo.home.settings import AgentSettings
from hilo.index.embedders import disclosure
from hilo.memory.agent import Agent
from hilo.memory.etags import etag_of
from hilo.text.display import count, first_few
from hilo.web.console import forms
from hilo.web.console.setting_fields import AGENT_FIELDS, CONNECTION_FIELDS
from hilo.web.console.visit import REFUSALS, Visit, route, status_of


class _UnconfirmedError(Exception):
    """The owner has yet to agree to who pays, or to what leaves the machine."""


def overview(visit: Visit) -> Response:
    """With `retry`, the form came from a run that stands still, and saving leads on to trying it again."""
    agent, error = visit.agent, None
    form = forms.filled(visit, agent.settings, AGENT_FIELDS)
    if visit.is_post:
        try:
            after = f"/agents/{agent.name}" + "/do/consolidate" * bool(visit.given("retry"))
            return _save(visit, [agent], form.changes, after)
        except REFUSALS as refusal:
            error = refusal
    now = status(visit.home, [agent.name]).agents[0]
    return visit.page(
        "overview",
        status_of(error),
        error=error,
        agent=agent,
        agent_status=now,
        zone=agent.settings.zone,
        paying=previews.of_connection(agent),
        leaves=disclosure(replace(agent.settings, semantic=True)),
        task=visit.console.tasks.to_show(now),
        set_aside=waiting_set_aside(agent) if any(it.kind == "set_aside" for it in now.problems) else [],
        form=form,
    )


def bulk(visit: Visit) -> Response:
    """A field that is given a value changes, and one that is left empty does not."""
    if not (agents := [Agent.load(visit.home, name) for name in visit.each_given("selected")]):
        return visit.redirect("/", "Tick the agents to edit first.")
    values, error = {it.key: str(visit.form.get(it.key, "")).strip() for it in AGENT_FIELDS}, None
    if visit.is_post:
        try:
            if not (changes := {key: value for key, value in values.items() if value}):
                raise UsageError("No setting was given a value.", "Nothing was changed.")
            return _save(visit, agents, changes, "/")
        except REFUSALS as refusal:
            error = refusal
    present = forms.in_common([forms.values_of(it.settings, AGENT_FIELDS) for it in agents])
    names = [it.name for it in agents]
    return visit.page("bulk", status_of(error), error=error, names=names, values=values, present=present)


def _save(visit: Visit, agents: list[Agent], changes: dict[str, str], after: str) -> Response:
    if not changes:
        return visit.redirect(after, "Nothing was changed.")
    names, leaving, asked = [it.name for it in agents], list[str](), previews.Preview([])
    moves_payer = any(it.key in changes for it in CONNECTION_FIELDS)

    def approve(settings: dict[str, AgentSettings]) -> None:
        nonlocal asked
        asked = _paying([replace(it, settings=settings[it.name]) for it in agents if moves_payer])
        asked = replace(asked, lines=[*asked.lines, *leaving])
        if asked.lines and visit.given("agreed") != etag_of(repr(asked.lines)):
            raise _UnconfirmedError

    try:
        set_agent_settings(visit.home, names, changes, leaving.append, approve)
    except _UnconfirmedError:
        title = "Change the connection" if moves_payer else "Send text off this machine"
        again = [(key, str(value)) for key, value in visit.form.multi_items() if key not in ("csrf", "agreed")]
        fields = [*again, ("agreed", etag_of(repr(asked.lines)))]
        return visit.confirm(title, asked.lines, after, fields, warnings=asked.warnings)
    said = ", ".join(field.label.lower() for field in AGENT_FIELDS if field.key in changes)
    return visit.redirect(after, f"Saved for {names[0] if len(names) == 1 else count(len(names), 'agent')}: {said}.")


def _paying(agents: list[Agent]) -> previews.Preview:
    """Who would pay, said once for the agents of which it is the same."""
    alike, warnings = dict[str, list[str]](), list[str]()
    for agent in agents:
        preview = previews.of_connection(agent)
        alike.setdefault(" ".join(preview.lines), []).append(agent.name)
        warnings += preview.warnings
    lines = [f"{first_few(names, 8)}: {said}" if len(agents) > 1 else said for said, names in alike.items()]
    return previews.Preview(lines, list(dict.fromkeys(warnings)))


ROUTES = [route("/agents/{agent}", overview, posts=True), route("/bulk", bulk, posts=True)]
