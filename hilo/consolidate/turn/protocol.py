"""The boundary between a run and whatever does the consolidating."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from hilo.consolidate.batch import Batch
from hilo.consolidate.cost.meter import Meter
from hilo.consolidate.turn.toolbox import Toolbox

MAX_ROUNDS = 30
MAX_REPLY_TOKENS = 32_000
REMINDER = "You have not called submit_receipt. Nothing is saved without it; call it now."


@dataclass(frozen=True)
class Turn:
    batch: Batch
    toolbox: Toolbox
    meter: Meter
    # A function, because finding the related notes is work that only a model needs.
    first_message: Callable[[], str]


class Connection(Protocol):
    def take(self, turn: Turn) -> None:
        """Work on the batch through the toolbox, ending with submit_receipt. Raises HaltError if it cannot."""
