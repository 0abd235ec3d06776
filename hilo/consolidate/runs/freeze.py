"""Freezing pending messages into a run, and loading its batches again."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import islice, pairwise, starmap
from sqlite3 import Row
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.capture import messages
from hilo.capture.messages import Message
from hilo.consolidate import batch_spans, handovers, runs
from hilo.consolidate.batch import LABEL_CHARS, Batch, Conversation, Part
from hilo.consolidate.batch_spans import Span
from hilo.consolidate.runs import Run, early_saves, progress, routine
from hilo.consolidate.runs.lanes import Reach, by_reach, from_strangers
from hilo.consolidate.shown.brief_steps import StepChoice, brief
from hilo.home.database import Database, transaction
from hilo.home.shares import load_shares
from hilo.memory import purged
from hilo.memory.agent import Agent
from hilo.memory.forgotten import Forgotten
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View

_OTHER_HANDOVERS = 10


@dataclass(frozen=True)
class Plan:
    batches: list[list[Span]]
    reaches: list[Reach]  # one for each batch
    unread: set[int]  # heartbeats, strangers, and steps with no talk in their batch
    wrappers: routine.Wrappers


def plan(db: Database, agent: Agent, limit: int | None, kind: str = runs.NIGHTLY) -> Plan:
    """Work out what a run would hold, without changing anything."""
    unread, wrappers = routine.heartbeats(db, agent.name), routine.Wrappers(db, agent.name)
    only_marked = f"AND conversation IN ({early_saves.WAITING_CONVERSATIONS})" if kind == runs.FORMATION else ""
    rows = db.execute(
        "SELECT seq, at, conversation, role, workspace, user, harness FROM messages"
        f" WHERE agent = :agent AND state = 'pending' {only_marked} ORDER BY at, seq",
        {"agent": agent.name},
    ).fetchall()
    unread |= from_strangers(agent, rows)
    talking = {row["conversation"] for row in rows if row["role"] != "tool" and row["seq"] not in unread}
    unread |= {row["seq"] for row in rows if row["conversation"] not in talking}
    steps, turn_of = StepChoice(), _turns(rows)

    def span_of(message: Message) -> Span:
        end = len(message.text)
        return wrappers.span_of(message) if steps.shows(message) else Span(message, end, end)

    def batches_of(reach: Reach, seqs: list[int]) -> Iterator[tuple[list[Span], Reach]]:
        spans = (span_of(messages.get(db, seq)) for seq in sorted(seqs, key=turn_of.__getitem__) if seq not in unread)
        for batch in batch_spans.cut(
            spans, agent.settings.batch_chars, partial(handovers.latest_text, db, agent.name, person=reach.user)
        ):
            if all(span.is_step for span in batch):
                unread.update(span.message.seq for span in batch)
            else:
                yield batch, reach

    lanes = starmap(batches_of, by_reach(db, agent, rows).items())
    planned = list(islice(heapq.merge(*lanes, key=lambda it: (it[0][0].message.at, it[0][0].message.seq)), limit))
    return Plan([batch for batch, _ in planned], [reach for _, reach in planned], unread, wrappers)


def _turns(rows: list[Row]) -> dict[int, int]:
    """Where each message's turn began. Sorted by that, a prompt and its replies are not parted by other talk."""
    turns, latest = {}, dict[str, int]()
    for place, row in enumerate(rows):
        if row["role"] == "user":
            latest[row["conversation"]] = place
        turns[row["seq"]] = latest.setdefault(row["conversation"], place)
    return turns


def freeze(db: Database, agent: Agent, kind: str = runs.NIGHTLY, since: datetime | None = None) -> Run | None:
    """Start a run of the oldest pending messages; None if there is nothing for a model to read.

    A backfill also takes the held messages from `since` on.
    """
    held_chars = agent.settings.batch_limit * agent.settings.batch_chars if kind == runs.BACKFILL else 0
    with transaction(db), messages.released(db, agent.name, since, held_chars):
        early_saves.attach(db, agent.name)
        planned = plan(db, agent, agent.settings.batch_limit, kind)
        messages.skip(db, planned.unread)
        if not planned.batches:
            return None
        run = progress.begin(db, agent, kind, list(zip(planned.batches, planned.reaches, strict=True)))
        frozen = {span.message.seq for spans in planned.batches for span in spans}
        messages.freeze(db, frozen)
        planned.wrappers.remember(frozen)
    return run


def reaching(db: Database, agent: Agent, batch_id: str) -> View:
    """The batch's trees, less any that the agent has lost since the freeze."""
    reach = db.execute("SELECT workspace_tree, user_tree FROM batches WHERE id = ?", (batch_id,)).fetchone()
    if any(reach) and (problems := load_shares(agent.home).problems):
        raise problems[0]
    return View(agent).seeing([agent.tree.id, *filter(None, reach)])


def spans_of(db: Database, batch_id: str) -> list[Span]:
    rows = db.execute(
        "SELECT message, start, stop, reference FROM batch_parts WHERE batch = ? ORDER BY rowid", (batch_id,)
    ).fetchall()
    return [Span(messages.get(db, seq), *rest) for seq, *rest in rows]


def assemble(db: Database, view: View, batch_id: str, spans: list[Span], zone: ZoneInfo) -> Batch:
    """The batch as a connection gets it, with each conversation's latest handover and forgotten words masked."""
    purged.require_finished(db)  # until then the notes, which a model reads too, may hold the text
    if forgotten := Forgotten.load(db, *view.tree_ids):
        progress.note_masking(db, batch_id, forgotten.newest)
    uses = Counter(message_id for message_id, _ in {(span.message.id, span.message.seq) for span in spans})
    projects = Projects.load(db)
    parts: dict[str, list[Part]] = {}
    workspaces: dict[str, str | None] = {}
    spans = [span for span in spans if span.message.text]  # the others were withdrawn after the freeze
    talking = {span.message.conversation for span in spans if not span.is_step}
    midway = _midway(spans)
    for span in spans:
        message = span.message
        if span.is_step and not (span.text and message.conversation in talking):
            continue
        # Some hosts number each conversation from 1, and a claim must cite exactly one message.
        shown_id = message.id if uses[message.id] == 1 else f"{message.id}~{message.seq}"
        at = message.at.astimezone(zone)
        text, scope = shown_text(span, forgotten), early_saves.scope_of(db, message.seq) if view.shared else None
        project = projects.get(message.project)
        part = Part(message.seq, shown_id, message.role, at, text, _part_number(db, span), scope, project)
        is_anothers = view.person is None and message.user not in (None, view.agent.settings.user)
        part = replace(part, is_midway=message.seq in midway, is_anothers=is_anothers)
        before = next((it for it in reversed(parts.get(message.conversation, [])) if it.shown), None)
        part = replace(part, label=before.label if before and _runs_on(before, part) else _label(part, uses))
        parts.setdefault(message.conversation, []).append(part)
        workspaces.setdefault(message.conversation, message.workspace)
    last = {span.message.conversation: span for span in spans}
    conversations = (
        Conversation(
            name,
            workspaces[name],
            handovers.latest_text(db, view.agent.name, name, view.person),
            tuple(its_parts),
            _continues(db, view.agent.name, last[name]),
        )
        for name, its_parts in parts.items()
    )
    batch = Batch(batch_id, tuple(conversations))
    return replace(batch, open_elsewhere=tuple(islice(_open_elsewhere(db, view, batch, projects), _OTHER_HANDOVERS)))


def _label(part: Part, real_ids: Counter[str]) -> str:
    if re.fullmatch(rf"[\w-]{{1,{LABEL_CHARS}}}", part.id):
        return part.id
    return f"~{part.seq}" if str(part.seq) in real_ids else str(part.seq)


def _midway(spans: list[Span]) -> set[int]:
    """The agent's replies that it followed with a step, or with a later reply in a conversation that has steps."""
    working = {span.message.conversation for span in spans if span.is_step}
    return {
        it.seq
        for it, following in pairwise(span.message for span in spans)
        if it.role == "assistant" and following.role != "user" and it.conversation == following.conversation in working
    }


def _runs_on(before: Part, part: Part) -> bool:
    is_alike = (before.role, before.at.date(), before.project) == (part.role, part.at.date(), part.project)
    return is_alike and part.role != "user" and not (before.number or part.number)


def _continues(db: Database, agent: str, last: Span) -> bool:
    later = db.execute(
        "SELECT 1 FROM messages WHERE agent = ? AND conversation = ? AND (is_held OR state IN ('pending', 'frozen'))"
        " AND role <> 'tool' AND (at, seq) > (SELECT at, seq FROM messages WHERE seq = ?)",
        (agent, last.message.conversation, last.message.seq),
    )
    return last.stop < len(last.message.text) or later.fetchone() is not None


def _open_elsewhere(db: Database, view: View, batch: Batch, projects: Projects) -> Iterator[handovers.Handover]:
    """Other conversations' open work that the batch may have finished: older, in its project and for its readers."""
    if view.user_is_unknown or not batch.conversations:  # one unknown user is not another
        return
    own, last_said = {it.id for it in batch.conversations}, {part.project: clock.stamp(part.at) for part in batch.parts}
    for it in handovers.open_for(db, view.agent.name, view.person, view.workspace_id):
        if it.conversation not in own and it.through <= last_said.get(projects.get(it.project), ""):
            yield it


def shown_text(span: Span, forgotten: Forgotten) -> str:
    message = span.message
    held = forgotten.masked(message.text, message.seq, span.start, span.stop)
    return brief(held) if span.is_step else forgotten.masked(span.reference) + held


def _part_number(db: Database, span: Span) -> int | None:
    if (span.start == 0 or span.reference) and span.stop == len(span.message.text):
        return None
    earlier = db.execute(
        "SELECT count(DISTINCT start) FROM batch_parts WHERE message = ? AND start < ?", (span.message.seq, span.start)
    )
    return int(earlier.fetchone()[0]) + 1
