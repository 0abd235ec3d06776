"""Runs of one batch with no messages, and the daily one that tidies the profile."""

from datetime import timedelta

from hilo import clock
from hilo.consolidate import runs
from hilo.consolidate.halts import Halt
from hilo.consolidate.runs import progress
from hilo.consolidate.runs.lanes import Reach
from hilo.consolidate.runs.runner import work_through
from hilo.consolidate.runs.schedules import is_since
from hilo.consolidate.staging import Chore
from hilo.consolidate.verify.profile import TARGET_CHARS
from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.changes import UNDO
from hilo.memory.history import catalog
from hilo.memory.tree import PROFILE

# Under a day, or a schedule that fires a minute early would skip every other night.
_REST = timedelta(hours=20)


def run_alone(db: Database, agent: Agent, kind: str, scheduled: bool, chore: Chore | None = None) -> runs.Run:
    """Make a run with one attempt. One that fails is given up, so that it never waits for the owner."""
    progress.note_starter(db, run := progress.begin(db, agent, kind, [([], Reach())]), scheduled)
    if (run := work_through(db, agent, run, lambda _: None, chore)).state == "open":
        progress.abandon(db, run)
    return runs.get(db, run.id)


def end_cut_off(db: Database, agent: Agent, kind: str) -> None:
    if cut_off := runs.open_run(db, agent.name, [kind]):
        if cut_off.next_batch:
            progress.abandon(db, cut_off)
        else:
            progress.complete(db, cut_off, renewal=False)


def tidy_profile(db: Database, agent: Agent, scheduled: bool) -> list[str]:
    """Tidy the profile if it is due, under the run lock. A failure is only a warning, and leaves no run open."""
    end_cut_off(db, agent, runs.UPKEEP)
    if not is_due(db, agent):
        return []
    run = run_alone(db, agent, runs.UPKEEP, scheduled)
    if run.state != "saved":
        return [f"{PROFILE} was not tidied, and is as it was. {run.halt_reason}"]
    if runs.changed_notes(db, run.id):
        return [f"{PROFILE} was tidied. `hilo diff {run.id}` shows how, and `hilo undo {run.id}` takes it back."]
    return []


def is_due(db: Database, agent: Agent) -> bool:
    """Whether the profile is too long and worth a try. Each version gets one, and a version restored by undo none."""
    path = agent.tree.root_note_path(PROFILE)
    try:
        if len(agent.tree.read(path) or "") <= TARGET_CHARS:
            return False
    except HiloError:
        return False  # the nightly run has already warned that the profile cannot be read
    head = catalog.head(db, agent.tree.id, path)
    last = runs.latest(db, agent.name, [runs.UPKEEP])
    if not (head and last):
        return head is not None
    if head.author == UNDO or is_since(last.started_at, clock.stamp(clock.now() - _REST)):
        return False
    was_judged = last.state == "saved" or last.halt is Halt.REJECTED
    # A version dated before the clock was set back, and one dated after it, cannot be put in order.
    by_one_clock = is_since(head.at, "") == is_since(last.started_at, "")
    is_same = (by_one_clock and head.at <= last.started_at) or head.revision == last.batches[0].revision
    return not (was_judged and is_same)
