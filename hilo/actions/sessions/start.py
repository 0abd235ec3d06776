"""A session's start, with the one section that `hilo.recall` cannot make: the line about Hilo's own health."""

from dataclasses import replace
from functools import partial

from hilo.capture import projects
from hilo.home import database
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.recall.context import Start, warning_line
from hilo.recall.sections import Section
from hilo.recall.surroundings import DATABASE_WAIT

PING_WAIT = 2


def start_of(
    view: View,
    harness: str | None,
    conversation: str | None,
    *,
    is_new: bool = True,
    ping_wait: float = PING_WAIT,
    is_remote: bool = False,
) -> Start:
    """A remote session is not told what is wrong, since its token is not for the whole node."""
    return Start(
        view.in_host(harness), partial(_health, view.agent, ping_wait, is_remote), harness, conversation, is_new
    )


def in_project(view: View, name_or_folder: str | None) -> View:
    """The same caller, as if its session were in that project. It sees no other trees for that."""
    if name_or_folder is None:
        return view
    return replace(view, project=projects.chosen(view, name_or_folder, of_anyone=view.is_owners), folder="")


def _health(agent: Agent, ping_wait: float, is_remote: bool) -> Section | None:
    from hilo.actions.health.problems import agent_problems, node_problems
    from hilo.home.daemon_state import daemon_state

    daemon = daemon_state(agent.home, ping_wait)
    with database.connect(agent.home, DATABASE_WAIT) as db:
        problems = [*node_problems(agent.home, db, daemon), *agent_problems(db, agent, daemon.running)]
    if not problems:
        return None
    if is_remote:
        line = warning_line("The main node needs its owner, who has to look at it there.", "hilo status")
        return Section("health", "", line, "`hilo status`")
    first = min(problems, key=lambda problem: problem.kind not in ("daemon", "run"))
    more = f" `hilo status` shows {len(problems) - 1} more." if len(problems) > 1 else ""
    return Section("health", "", warning_line(first.text, first.command) + more, "`hilo status`")
