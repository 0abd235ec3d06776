"""The ways a run comes to a standstill. Each asks for a different response."""

from datetime import datetime
from enum import StrEnum

from hilo.errors import HiloError

MAX_ATTEMPTS = 3


class Halt(StrEnum):
    CAP = "cap"  # Hilo's own token cap: resumes the next day
    LIMIT = "limit"  # the provider's rate or usage limit: resumes when it lifts
    UNAVAILABLE = "unavailable"  # overload or network: resumes after a pause
    OWNER = "owner"  # a login, a key or credit: only the owner can mend it
    TOO_LARGE = "too_large"  # the batch is split
    REJECTED = "rejected"  # the work did not pass: uses one of MAX_ATTEMPTS

    @property
    def is_pause(self) -> bool:
        return self in (Halt.CAP, Halt.LIMIT)

    @property
    def passes_by_itself(self) -> bool:
        return self.is_pause or self is Halt.UNAVAILABLE


class HaltError(HiloError):
    def __init__(self, halt: Halt, cause: str, next_step: str, resume_at: datetime | None = None) -> None:
        super().__init__(cause, next_step)
        self.halt = halt
        self.resume_at = resume_at


def rejected(cause: str) -> HaltError:
    return HaltError(Halt.REJECTED, cause, "Nothing of it was saved; `hilo consolidate` tries it again.")


class DeclinedError(HaltError):
    """The model or a content filter will not work on the text, and asking again would not change that."""


def declined(*reasons: str | None) -> DeclinedError:
    """The error for a refusal. `reasons` are whatever the provider gave, such as a category and an explanation."""
    said = " ".join(": ".join(filter(None, reasons)).split())[:300].rstrip(".")
    cause = f"The model declined to work on this batch{f' ({said})' if said else ''}."
    return DeclinedError(Halt.REJECTED, cause, "Choose another model, then run `hilo consolidate`.")


def too_large(cause: str) -> HaltError:
    return HaltError(Halt.TOO_LARGE, cause, "Choose a model with a larger context, or shorten MEMORY.md.")
