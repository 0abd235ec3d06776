"""The weekly run, which hands a model the findings that it has not judged yet."""

from contextlib import suppress
from datetime import timedelta

from hilo import clock
from hilo.consolidate import runs
from hilo.consolidate.halts import Halt
from hilo.consolidate.runs import upkeep
from hilo.consolidate.runs.schedules import is_since
from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.review import marks
from hilo.review.agenda import Agenda
from hilo.review.survey import survey

# Each is a little short, or a schedule that fires a minute early would slip by a night.
_WEEK, _DAY = timedelta(days=6, hours=20), timedelta(hours=20)


def review_weekly(db: Database, agent: Agent, scheduled: bool) -> list[str]:
    """Make the run if it is due, under the run lock. A failure is only a warning, and leaves no run open."""
    upkeep.end_cut_off(db, agent, runs.REVIEW)
    if not _is_due(db, agent):
        return []
    try:
        agenda = _agenda(db, agent)
    except HiloError as error:
        return [f"The notes were not reviewed. {error}"]
    if not agenda.items:
        return []
    run = upkeep.run_alone(db, agent, runs.REVIEW, scheduled, agenda)
    if _was_judged(run):
        marks.add(db, agent.name, marks.JUDGED, (it.finding.id for it in agenda.items))
    if run.state != "saved":
        return [f"The weekly review changed nothing. {run.halt_reason}"]
    if runs.changed_notes(db, run.id) or agenda.closed:
        return [
            f"The weekly review made changes. `hilo diff {run.id}` shows them; `hilo undo {run.id}` takes them back."
        ]
    return []


def may_follow(db: Database, agent: Agent, *, notes_will_change: bool) -> bool:
    """Whether the next start may end with a call. A run's own new lines can make findings."""
    with suppress(HiloError):
        return _is_due(db, agent) and (notes_will_change or bool(_agenda(db, agent).items))
    return False


def _agenda(db: Database, agent: Agent) -> Agenda:
    settled = marks.marked(db, agent.name, marks.DISMISSED) | marks.marked(db, agent.name, marks.JUDGED)
    return Agenda.of(db, agent, survey(db, View(agent)), settled)


def _is_due(db: Database, agent: Agent) -> bool:
    if not agent.settings.weekly_review or agent.settings.model_in_use is None:
        return False
    last = runs.latest(db, agent.name, [runs.REVIEW])
    # A run that met a cap or an outage is tried again the next night.
    return not (last and is_since(last.started_at, clock.stamp(clock.now() - (_WEEK if _was_judged(last) else _DAY))))


def _was_judged(run: runs.Run) -> bool:
    return run.state == "saved" or run.halt is Halt.REJECTED
