"""Adding, listing, pausing, widening and removing an agent's sources."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hilo import host_registry
from hilo.capture import sources
from hilo.capture.lock import capture_lock
from hilo.capture.messages import Estimate
from hilo.capture.since import parse_since as parse_since
from hilo.capture.sources import Source
from hilo.capture.storable import storable
from hilo.capture.survey import Count, Survey
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database, transaction
from hilo.memory.agent import Agent

# Text for `parse_since`, or what it returns.
Since = str | datetime | None
# A source's number, path or host; None for all of the agent's.
Which = int | str | Path | None


@dataclass(frozen=True)
class AddedSource:
    source: Source
    is_new: bool
    files: int
    # What the next capture will store, what is too old for it, and how many messages belong to other folders.
    taken: Estimate
    older: Estimate
    elsewhere: int
    warnings: list[str]


def add_source(
    agent: Agent,
    harness: str,
    path: Path | str,
    *,
    project: Path | str | None = None,
    exclude: Iterable[Path | str] = (),
    since: Since = "14d",
) -> AddedSource:
    """Save a source and count what it holds. Adding one again keeps its earlier start and all its exclusions."""
    wanted = wanted_source(agent, harness, path, project=project, exclude=exclude, since=since)
    with database.connect(agent.home) as db:
        with capture_lock(agent), transaction(db):
            source, is_new = sources.save(db, agent.name, wanted)
        survey, taken, older = Survey(db, agent), Count(), Count()
        for said in survey.unstored(source):
            (older if source.since and said.at < source.since else taken).add(said)
    warnings = [*map(storable, survey.problems), *_doubts(source, survey)]
    return AddedSource(source, is_new, survey.files, taken.estimate(), older.estimate(), survey.elsewhere, warnings)


def wanted_source(
    agent: Agent,
    harness: str,
    path: Path | str,
    *,
    project: Path | str | None = None,
    exclude: Iterable[Path | str] = (),
    since: Since,
) -> Source:
    """A source that is not saved yet, from what a person typed."""
    host = host_registry.readable(host_registry.spelled(harness))
    folder, only_in, excluded = _absolute(path), _absolute(project) if project else None, tuple(map(_absolute, exclude))
    wanted = Source(0, host.name, folder, only_in, excluded, _moment(agent, since))
    if not (os.path.isdir(folder) or os.path.isfile(folder)):  # noqa: PTH112, PTH113 (these never raise)
        place = "export lies" if host.is_export else "transcripts lie"
        raise HiloError(f"There is no file or folder at {folder}.", f"Give the place where the {place}.")
    return wanted


def list_sources(agent: Agent) -> list[Source]:
    """The agent's sources, each with its current problems. No transcript is read."""
    with database.connect(agent.home) as db:
        return sources.with_current_problems(db, agent.name)


def pause_source(agent: Agent, which: Which = None) -> list[Source]:
    with database.connect(agent.home) as db, transaction(db):
        chosen = _choose(db, agent, which)
        for source in chosen:
            sources.pause(db, source)
        return [sources.get(db, source.id) for source in chosen]


def resume_source(agent: Agent, which: Which = None, *, discard: bool = False) -> list[Source]:
    """Resume paused sources and return them. What was said meanwhile is captured next, or with `discard` never."""
    with capture_lock(agent), database.connect(agent.home) as db, transaction(db):
        chosen = [source for source in _choose(db, agent, which) if source.paused]
        for source in chosen:
            sources.resume(db, source, discard)
        return [sources.get(db, source.id) for source in chosen]


def remove_source(agent: Agent, which: Which = None) -> Source:
    """Stop reading one source. Its stored messages stay."""
    with database.connect(agent.home) as db, transaction(db):
        source, *others = _choose(db, agent, which)
        if others:
            raise UsageError(f"{len(others) + 1} sources fit.", "Name one by its number in `hilo source list`.")
        sources.remove(db, source)
        return source


def widen_since(agent: Agent, since: Since) -> list[Source]:
    """Make the unpaused sources reach back to `since`, and return those that changed. The next capture stores."""
    start = _moment(agent, since)
    with capture_lock(agent), database.connect(agent.home) as db, transaction(db):
        narrower = _narrower(db, agent, start)
        for source in narrower:
            sources.set_reach(db, source.id, start, source.exclude)
        return [sources.get(db, source.id) for source in narrower]


def estimate_since(agent: Agent, since: Since) -> Estimate:
    """What `widen_since` would add."""
    start, count = _moment(agent, since), Count()
    with database.connect(agent.home) as db:
        survey = Survey(db, agent)
        for source in _narrower(db, agent, start):
            for said in survey.unstored(source):
                if source.since and said.at < source.since and (start is None or said.at >= start):
                    count.add(said)
    return count.estimate()


def _doubts(source: Source, survey: Survey) -> list[str]:
    folders = filter(None, (source.project, *source.exclude))
    doubts = [f"There is no folder at {it}. Check its spelling." for it in folders if not os.access(it, os.F_OK)]
    if not survey.files:
        kind = ".jsonl" if source.harness == "jsonl" else source.harness
        doubts.append(f"{source.path} holds no {kind} transcripts yet. Check that it is the right folder.")
    return doubts


def _narrower(db: Database, agent: Agent, start: datetime | None) -> list[Source]:
    active = (source for source in sources.of_agent(db, agent.name) if not source.paused)
    return [source for source in active if source.since and (start is None or start < source.since)]


def _choose(db: Database, agent: Agent, which: Which) -> list[Source]:
    if not (every := sources.of_agent(db, agent.name)):
        raise HiloError(f"{agent.name} has no sources.", "Add one with `hilo source add HOST PATH`.")
    if which is None:
        return every
    named = [source for source in every if str(which).lower() in (str(source.id), source.harness)]
    if chosen := named or [source for source in every if source.path == _absolute(str(which))]:
        return chosen
    raise HiloError(f"{agent.name} has no source {str(which)!r}.", "See `hilo source list`.")


def _moment(agent: Agent, since: Since) -> datetime | None:
    return parse_since(since, agent.settings.zone) if isinstance(since, str) else since


def _absolute(path: Path | str) -> Path:
    if (shown := storable(str(path))) != str(path):
        raise UsageError(f"The name {shown} is not UTF-8.", "Rename it, or give a folder above it.")
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path.expanduser raises on ~nobody)
