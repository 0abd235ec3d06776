"""An agent's charts."""

from starlette.responses import Response

from hilo.actions.organise.domains import list_domains
from hilo.actions.runs import figures
from hilo.actions.runs.manage import list_runs, state_of
from hilo.consolidate.runs import MAIN_KINDS
from hilo.memory.view import View
from hilo.recall import strength
from hilo.web.console import geometry
from hilo.web.console.visit import Visit, route

_GROWTH_DAYS = 90
_TOKEN_DAYS = 14
_ROWS = 10


def charts(visit: Visit) -> Response:
    agent = visit.agent
    sizes, tokens, cap = (
        figures.growth(agent, _GROWTH_DAYS),
        figures.daily_tokens(agent, _TOKEN_DAYS),
        agent.settings.daily_tokens,
    )
    series = ("notes", "lessons", "links") if any(it.notes for it in sizes) else ()
    domains = {f"{it.name}/": it.notes for it in list_domains(View(agent)) if it.notes}
    unfiled = sizes[-1].notes - sum(domains.values())
    parts = sorted((domains | ({"In no folder": unfiled} if unfiled > 0 else {})).items(), key=lambda it: -it[1])
    uses = strength.uses(agent)
    return visit.page(
        "charts",
        growth={name: geometry.over_time({it.day: getattr(it, name) for it in sizes}) for name in series},
        parts=parts[:_ROWS] + ([("Other folders", sum(n for _, n in parts[_ROWS:]))] if parts[_ROWS:] else []),
        uses=uses[:_ROWS],
        shown=sum(it.shown for it in uses),
        reads=sum(it.reads for it in uses),
        last=[(run, result, state_of(agent, run)) for run, result in list_runs(agent, 1, kinds=MAIN_KINDS)],
        tokens=geometry.over_time(tokens, cap),
        cap=cap,
        cap_y=geometry.height_of(cap, max(cap, *tokens.values())),
        zone=agent.settings.zone,
    )


ROUTES = [route("/agents/{agent}/charts", charts)]
