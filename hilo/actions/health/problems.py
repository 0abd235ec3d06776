"""What needs the owner. Status, the report and alerts all ask here, so they cannot disagree."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from hilo import clock
from hilo.actions.backup.outcomes import current_failure
from hilo.actions.health import disk
from hilo.capture import audience
from hilo.capture.sources import with_current_problems
from hilo.consolidate import runs
from hilo.consolidate.halts import Halt
from hilo.consolidate.runs import Run, backlog, set_aside
from hilo.consolidate.runs.recovery_advice import next_step_for
from hilo.errors import HiloError
from hilo.home import failures, locks, schedule
from hilo.home.daemon_state import DaemonState
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.home.shares import load_shares
from hilo.memory import memos
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.history import ledger
from hilo.memory.tree import Tree
from hilo.text.display import age, count, first_few

BACKLOG_PATIENCE = timedelta(days=3)
_OUTAGE_PATIENCE = timedelta(hours=12)
_DECISION_PATIENCE = 3


@dataclass(frozen=True)
class Problem:
    kind: str
    text: str
    command: str
    # Stays the same while the problem does, though its text may count days or attempts.
    fingerprint: str


def agent_problems(db: Database, agent: Agent, daemon_running: bool) -> list[Problem]:
    if agent.settings.on_main_node:
        return [
            *_disk_problems(agent),
            *_source_problems(db, agent),
            *_failure(db, failures.sending(agent.name), "Messages wait here.", "hilo computer sync"),
        ]
    return [
        *_disk_problems(agent),
        *_notes_problems(db, agent),
        *_schedule_problems("schedule", agent.settings.schedule, f"hilo agent set {agent.name}"),
        *_run_problems(db, agent, resumes=daemon_running and not agent.settings.paused),
        *_set_aside_problems(db, agent),
        *_decision_problems(db, agent),
        *_user_problems(agent),
        *_source_problems(db, agent),
        *_index_problems(db, agent),
        *_backlog_problems(db, agent),
    ]


def settings_problem(name: str, error: str) -> Problem:
    return Problem("settings", error, f"hilo agent show {name}", error)


def node_problems(home: Home, db: Database, daemon: DaemonState) -> Iterator[Problem]:
    if disk.is_full(home):
        text = f"The disk of {home.root} is full, so nothing is captured or saved. Make room."
        yield Problem("disk", text, "hilo doctor", "full")
    for link in disk.dangling_trees(home)[:1]:
        text = f"{link} is unavailable: it links to {link.readlink()}, which is not there. Mount its disk."
        yield Problem("notes", text, "hilo doctor", str(link))
    for file in disk.lost_agent_files(home)[:1]:
        text = f"{file} is missing, so nothing is captured or saved for that agent."
        text += " Put it back from a backup, or move the agent's folder away."
        yield Problem("settings", text, "hilo doctor", str(file))
    for error in load_shares(home).problems[:1]:
        text = f"No run starts while a workspace's or user's settings are wrong, and nobody can use its notes. {error}"
        yield Problem("shares", text, "hilo workspace list", error.cause)
    if daemon.state == "hung":
        text = "The daemon does not answer, so nothing runs on schedule."
        yield Problem("daemon", text, "hilo daemon stop && hilo daemon start", "hung")
    elif daemon.state == "died" or (daemon.installed and not daemon.running):
        how = "is installed but not running" if daemon.installed else "has died"
        yield Problem("daemon", f"The daemon {how}, so nothing runs on schedule.", "hilo daemon start", "down")
    with suppress(HiloError):  # every command names a broken config.yaml
        node = node_settings(home)
        yield from _schedule_problems("report_schedule", node.report_schedule, "hilo config set")
        if node.listen:
            yield from _failure(db, failures.LISTENING, "Other computers cannot reach this node.", "hilo serve")
        if node.main_node:
            yield from _failure(db, failures.SYNCING, "This computer is out of touch.", "hilo computer sync")
            yield from _failure(db, failures.ORPHANS, "Nothing more is remembered.", "hilo agent list")
        if node.update_channel:
            yield from _failure(db, failures.UPDATING, "Hilo is not being updated.", "hilo update")
    if failure := current_failure(db):
        yield Problem("backup", failure, "hilo backup", "failing")
    if failure := failures.current(db, failures.DELIVERY):
        yield Problem("delivery", failure, "hilo report --send", failure)


def _failure(db: Database, subject: str, effect: str, command: str) -> Iterator[Problem]:
    if error := failures.current(db, subject):
        yield Problem(subject.strip("@").partition(" ")[0], f"{effect} {error}", command, error)


def _disk_problems(agent: Agent) -> Iterator[Problem]:
    if fault := failures.capture_fault(agent.home, agent.name):
        yield Problem("disk", f"The last capture failed. {fault}", f"hilo capture -a {agent.name}", "failing")


def _notes_problems(db: Database, agent: Agent) -> Iterator[Problem]:
    for tree in (agent.tree, *agent.enrolments()):
        try:
            memos.kept(tree, "available", partial(_list_notes, db, tree))
        except NotesUnavailableError as error:
            yield Problem("notes", f"{error} No run or backup starts meanwhile.", "hilo doctor", error.cause)
            return


def _list_notes(db: Database, tree: Tree) -> None:
    tree.list(ledger.present_paths(db, tree))


def _schedule_problems(key: str, value: str, setter: str) -> Iterator[Problem]:
    if not schedule.comes_due(value):
        yield Problem("schedule", f"`{key}` is {value}, which never comes due.", f"{setter} {key}=HH:MM", value)


def _run_problems(db: Database, agent: Agent, resumes: bool) -> Iterator[Problem]:
    retry = f"hilo consolidate -a {agent.name}"
    if (last := runs.last_start(db, agent.name)) and last.error:
        yield Problem("run", f"The last start failed: {last.error}", retry, last.error)
    elif run := runs.open_run(db, agent.name, runs.MAIN_KINDS):
        yield from _standstill(agent, run, "run", resumes)
    if run := runs.open_run(db, agent.name, [runs.FORMATION]):
        yield from _standstill(agent, run, "formation", resumes)


def _standstill(agent: Agent, run: Run, kind: str, resumes: bool) -> Iterator[Problem]:
    retry = f"hilo consolidate -a {agent.name}"
    if run.halt and not run.halt.is_pause and not (resumes and _worth_waiting_for(run)):
        batch = run.next_batch
        where = f" at batch {batch.label} of {len(run.batches)}" if batch else ""
        tries = f" after {count(batch.attempts, 'attempt')}" if batch and batch.attempts > 1 else ""
        text = f"Run {run.id} failed{where}{tries}: {run.halt_reason} {next_step_for(run)}".strip()
        # A model words each failure anew, which must not raise a new alert.
        cause = run.halt_reason if run.halt is Halt.OWNER else run.halt
        yield Problem(kind, text, retry, f"{run.id} {batch and batch.id} {cause}")
    elif not run.halt and not resumes and not locks.is_held(agent.home.run_lock(agent.name)):
        yield Problem(kind, f"Run {run.id} is unfinished, and nothing is working on it.", retry, run.id)


def _worth_waiting_for(run: Run) -> bool:
    if run.halt is Halt.REJECTED:
        return not run.out_of_attempts
    return run.halt is Halt.UNAVAILABLE and (run.halted_at or "") > clock.stamp(clock.now() - _OUTAGE_PATIENCE)


def _set_aside_problems(db: Database, agent: Agent) -> Iterator[Problem]:
    if waiting := set_aside.waiting(db, agent.name):
        newest = waiting[-1]
        others = first_few([it.conversation for it in waiting[:-1]], 5)
        more = f" ({len(waiting) - 1} more: {others}.)" if others else ""
        text = f"{newest.notice} {newest.advice}{more}"
        yield Problem("set_aside", text, newest.command("requeue"), newest.conversation)


def _decision_problems(db: Database, agent: Agent) -> Iterator[Problem]:
    asks_model = agent.settings.formation and agent.settings.decision_model
    failed = failures.streak(db, failures.deciding(agent.name)) if asks_model else None
    if failed and failed.times >= _DECISION_PATIENCE:
        text = f"The decision model failed {failed.times} times in a row, so rules judge the prompts. {failed.latest}"
        yield Problem("decision", text, f"hilo agent set {agent.name} decision_model=", failed.latest)


def _user_problems(agent: Agent) -> Iterator[Problem]:
    if (user := agent.settings.user) and "user" not in audience.seen_from(agent, None, None).trees:
        text = f"Its `user` setting names {user!r}, who is unknown or has not authorised it."
        yield Problem("user", text, f"hilo user add {shlex.quote(user)} {agent.name}", user)


def _source_problems(db: Database, agent: Agent) -> Iterator[Problem]:
    found = [problem for source in with_current_problems(db, agent.name) for problem in source.problems]
    if found:
        more = f" ({len(found) - 1} more.)" if len(found) > 1 else ""
        yield Problem("capture", found[0] + more, f"hilo source list -a {agent.name}", found[0])


def _index_problems(db: Database, agent: Agent) -> Iterator[Problem]:
    if error := failures.current(db, failures.indexing(agent.name)):
        yield Problem("index", f"The index was not refreshed: {error}", f"hilo index -a {agent.name}", error)


def _backlog_problems(db: Database, agent: Agent) -> Iterator[Problem]:
    """Old messages are no problem while runs take more than arrive, as in a backfill."""
    found = backlog.older_than(db, agent.name, clock.stamp(clock.now() - BACKLOG_PATIENCE))
    if found and found.is_growing:
        size = ("at least " if found.waiting == backlog.MOST_COUNTED else "") + count(found.waiting, "message")
        text = f"The backlog is {size}, and some have waited {age(found.oldest_captured_at)}."
        if found.covered:
            text += " Each run takes fewer than arrive; raise `batch_limit`."
        yield Problem("backlog", text, f"hilo consolidate -a {agent.name}", "growing")
