"""One agent's status, on this computer or another."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator

from hilo import clock
from hilo.actions.health.problems import Problem

MAIN_NODE = "the main node"


def _stamp(text: str) -> str:
    return clock.stamp(clock.in_utc(datetime.fromisoformat(text)))


# Another computer's times are checked as they come in, so that none can break the report.
Stamp = Annotated[str, AfterValidator(_stamp)]
AwareDatetime = Annotated[datetime, AfterValidator(clock.in_utc)]


@dataclass(frozen=True)
class RunStatus:
    """The newest run. `outcome` is `working` while a process is on it."""

    id: str
    outcome: str
    started_at: Stamp
    finished_at: Stamp | None
    batches_verified: int
    batches_total: int
    notes: list[str]
    warnings: list[str]
    reason: str | None
    waiting_until: AwareDatetime | None
    undone: bool = False

    @property
    def can_be_rebuilt(self) -> bool:
        return self.finished_at is None and self.outcome != "working"


@dataclass(frozen=True)
class IndexStatus:
    # current, stale, missing, waiting (for an unfinished run) or failed
    state: str
    built_at: AwareDatetime | None
    changed_notes: int


@dataclass(frozen=True)
class AgentStatus:
    """A field is None if it cannot be known: the agent's settings are broken, or its computer has sent no status."""

    name: str
    pending_messages: int | None = None
    oldest_pending_at: AwareDatetime | None = None
    last_outcome: str | None = None
    last_start_at: Stamp | None = None
    generation: int | None = None
    renewal_queued: bool = False
    # Hosts that start and end their own sessions. Hilo renews only those of `hilo chat`.
    cannot_renew: list[str] = field(default_factory=list)
    checkpoint: str | None = None
    sources: int | None = None
    last_capture_at: AwareDatetime | None = None
    run: RunStatus | None = None
    tokens_24h: int | None = None
    dollars_24h: float | None = None
    connection: str | None = None
    index: IndexStatus | None = None
    schedule: str | None = None
    # active, paused, or inactive while the daemon is not running
    schedule_state: str | None = None
    next_run_at: AwareDatetime | None = None
    problems: list[Problem] = field(default_factory=list)
    next_command: str | None = None
    # The newest run of marked conversations.
    formation: RunStatus | None = None
    payer: str | None = None
    # The computer that owns the agent, if it is another, and when that computer last sent this status.
    computer: str | None = None
    reported_at: str | None = None
    available: bool = True

    @property
    def working_run(self) -> RunStatus | None:
        return next((it for it in (self.formation, self.run) if it and it.outcome == "working"), None)

    @property
    def untended_problems(self) -> list[Problem]:
        """A failure stays a problem during its retry, so that it raises one alert. Meanwhile there is nothing to do."""
        return [it for it in self.problems if not (self.working_run and it.kind in ("run", "formation"))]

    @property
    def waiting_runs(self) -> list[RunStatus]:
        """The runs that stand still but are no problem, because time or the daemon will see to them."""
        named = {it.kind for it in self.problems}
        each = (("run", self.run), ("formation", self.formation))
        return [run for kind, run in each if run and run.can_be_rebuilt and kind not in named]
