"""What model calls cost, and the caps on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.consolidate.cost.prices import CACHE_WRITE_SHARE, PRICES, bytes_per_token, cache_read_share
from hilo.consolidate.halts import Halt, HaltError
from hilo.home.database import Database, transaction
from hilo.home.settings import AgentSettings, on_this_machine
from hilo.memory.agent import Agent

_SHORTEST_REPLY = 1_000
# A reservation older than this belongs to a process that died; it stays counted.
_CALL_LIFETIME = timedelta(minutes=30)


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


@dataclass
class Call:
    """One request. `tokens` starts as an estimate, and the connection corrects it as soon as it knows better."""

    max_output: int
    capped: HaltError | None
    tokens: Tokens
    dollars: float | None = None
    # For a connection that only watches another program's calls: one may fail with no exception, or never be made.
    failed: bool = False
    sent: bool = True


def estimate_tokens(text: str, model: str = "") -> int:
    return round(len(text.encode(errors="replace")) / bytes_per_token(model))


def dollars(settings: AgentSettings, tokens: Tokens) -> float | None:
    own = None if settings.price_in is None or settings.price_out is None else (settings.price_in, settings.price_out)
    if not (price := own or PRICES.get(settings.model)):
        is_local = settings.connection == "openai-chat" and on_this_machine(settings.base_url or "")
        return 0.0 if is_local or not tokens.total else None
    cached = tokens.cache_read * cache_read_share(settings.model) + tokens.cache_write * CACHE_WRITE_SHARE
    return ((tokens.input + cached) * price[0] + tokens.output * price[1]) / 1e6


def midnight(zone: ZoneInfo, days_on: int = 0) -> datetime:
    return datetime.combine(clock.now().astimezone(zone).date() + timedelta(days_on), time(), zone)


class Meter:
    """Records each call of one batch before it is made, and refuses a call that would pass a daily cap."""

    def __init__(self, db: Database, agent: Agent, run: str, batch: str) -> None:
        self._db, self._agent, self._run, self._batch = db, agent, run, batch
        self._last_size = 0

    @contextmanager
    def call(self, request: str, max_output: int) -> Iterator[Call]:
        # A turn only grows, so the last call's real size is a floor for this one.
        expected = max(estimate_tokens(request, self._agent.settings.model), self._last_size)
        with transaction(self._db):
            room, capped = min(self._rooms(expected + _SHORTEST_REPLY), key=lambda pair: pair[0])
            if room < expected + _SHORTEST_REPLY:
                raise capped
            allowed = min(max_output, room - expected)
            call = Call(allowed, capped if allowed < max_output else None, Tokens(expected))
            row = self._reserve(expected, allowed)
        state = "failed"
        try:
            yield call
            if not call.failed:
                state, self._last_size = "answered", call.tokens.total
        finally:
            if call.sent:
                self._settle(row, state, call.tokens, call.dollars)
            else:
                self._db.execute("DELETE FROM model_calls WHERE id = ?", (row,))

    def count_unplanned(self, request: str) -> None:
        """Record a call that another program began before it could be stopped."""
        expected = max(estimate_tokens(request, self._agent.settings.model), self._last_size)
        self._settle(self._reserve(expected, 0), "failed", Tokens(expected), None)

    def _reserve(self, expected: int, allowed: int) -> int | None:
        agent, settings = self._agent.name, self._agent.settings
        return self._db.execute(
            "INSERT INTO model_calls (agent, run, batch, at, connection, model, state, input, output)"
            " VALUES (?, ?, ?, ?, ?, ?, 'reserved', ?, ?)",
            (agent, self._run, self._batch, clock.stamp(), settings.connection, settings.model, expected, allowed),
        ).lastrowid

    def _settle(self, row: int | None, state: str, tokens: Tokens, cost: float | None) -> None:
        self._db.execute(
            "UPDATE model_calls SET state = ?, input = ?, output = ?, cache_read = ?, cache_write = ?, dollars = ?"
            " WHERE id = ?",
            (state, *astuple(tokens), dollars(self._agent.settings, tokens) if cost is None else cost, row),
        )

    def _rooms(self, needed: int) -> Iterator[tuple[int, HaltError]]:
        """Under each cap, the tokens left today and what to say when they run out."""
        agent, node = self._agent, self._agent.node
        for owner, name, cap, zone, fix in (
            (agent.name, agent.name, agent.settings.daily_tokens, agent.settings.zone, f"hilo agent set {agent.name}"),
            ("the node", None, node.daily_tokens, node.zone, "hilo config set"),
        ):
            # Calls dated after today were entered by a clock that has since been set back.
            today = clock.stamp(midnight(zone)), clock.stamp(midnight(zone, 1))
            spent, in_flight = self._db.execute(
                "SELECT total(tokens), total(tokens * (state = 'reserved' AND at > ? AND agent != ?))"
                " FROM model_calls WHERE at >= ? AND at < ? AND agent = coalesce(?, agent)",
                (clock.stamp(clock.now() - _CALL_LIFETIME), agent.name, *today, name),
            ).fetchone()
            # Other agents' calls usually end well under what they reserved.
            soon = spent - in_flight + needed <= cap and in_flight
            cause = (
                f"The daily cap of {owner} is {cap:,} tokens; {int(spent):,} are used, "
                f"and the next call needs about {needed:,}."
            )
            next_step = f"Wait for the next day, or raise it with `{fix} daily_tokens=N`."
            resume_at = clock.now() + timedelta(minutes=1) if soon else midnight(zone, 1)
            yield cap - int(spent), HaltError(Halt.CAP, cause, next_step, resume_at)
