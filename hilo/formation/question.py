"""What the decision model is asked, and by when it has to answer."""

import time
from dataclasses import dataclass

from hilo.errors import HiloError


@dataclass(frozen=True)
class Question:
    system: str
    message: str
    deadline: float  # on the monotonic clock

    def seconds_left(self) -> float:
        """The seconds until the deadline. Raises once it has passed."""
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise too_late()
        return seconds


def too_late() -> HiloError:
    return HiloError("No answer came in time.", "Choose a faster model.")
