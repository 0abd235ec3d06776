"""An agent's charts."""

from starlette.responses import Response

from hilo.actions.notes import browse
from hilo.actions.organise.domains import list_domains
from hilo.actions.runs import figures
from hilo.actions.runs.manage import show_run
from hilo.memory.tree import PROFILE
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
    series = ("notes", "lessons", "links") if sizes else ()
    domains = {f"{it.name}/": it.notes for it in list_domains(View(agent)) if it.notes}
    unfiled = browse.topics(View(agent), limit=0)[1] - sum(domains.values()) - (agent.tree.root / PROFILE).is_file()
    parts = sorted((domains | ({"In no folder": unfiled} if unfiled else {})).items(), key=lambda it: -it[1])
    uses, (night, undone) = strength.uses(agent), figures.last_night(agent)
    return visit.page(
        "charts",
        growth={name: geometry.over_time({it.day: getattr(it, name) for it in sizes}) for name in series},
        parts=parts[:_ROWS] + ([("Other folders", sum(n for _, n in parts[_ROWS:]))] if parts[_ROWS:] else []),
        uses=uses[:_ROWS],
        shown=sum(it.shown for it in uses),
        reads=sum(it.reads for it in uses),
        night=night,
        undone=undone,
        result=show_run(agent, night.id)[1] if night else None,
        tokens=geometry.over_time(tokens, cap),
        cap=cap,
        cap_y=geometry.height_of(cap, max(cap, *tokens.values())),
        zone=agent.settings.zone,
    )


ROUTES = [route("/agents/{agent}/charts", charts)]
