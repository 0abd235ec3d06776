"""An agent that another computer owns: its last status, and operations for that computer to carry out."""

from starlette.responses import Response

from hilo.actions.fleet import statuses
from hilo.actions.health.other_computers import one_elsewhere
from hilo.actions.runs import operations
from hilo.actions.runs.operations import TITLES
from hilo.errors import HiloError
from hilo.home import database, orders
from hilo.home.settings import node_settings
from hilo.web.console.visit import Visit, route


def agent_status(visit: Visit) -> Response:
    with database.connect(visit.home) as db:
        agent, asked = one_elsewhere(db, visit.given("name")), orders.of_agent(db, visit.given("name"))
    return visit.page("elsewhere", agent_status=agent, orders=asked, titles=TITLES, zone=node_settings(visit.home).zone)


def operate(visit: Visit) -> Response:
    operation = operations.checked(visit.given("operation"))
    with database.connect(visit.home) as db:
        agent = one_elsewhere(db, visit.given("name"))
    back, seen = f"/elsewhere/{agent.name}", f"{agent.payer} {agent.run and (agent.run.id, agent.run.batches_verified)}"
    if not visit.is_post:
        return visit.confirm(TITLES[operation], [statuses.order_in_words(agent, operation)], back, [("seen", seen)])
    if visit.given("seen") != seen:
        raise HiloError("Who pays, or the run, has changed since you were asked.", "Nothing was queued; try again.")
    statuses.order(visit.home, agent.name, operation)
    return visit.redirect(back, f"Queued. {agent.computer} takes it up within a minute.")


ROUTES = [route("/elsewhere/{name}", agent_status), route("/elsewhere/{name}/do/{operation}", operate, posts=True)]
