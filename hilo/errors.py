"""The errors that users see."""


class HiloError(Exception):
    """A failure with its cause and the next step, shown as one line and never as a traceback."""

    # Lines that go with it, such as the text that the next step needs.
    details = ""

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}"


class UsageError(HiloError):
    """The request itself is wrong, such as an unknown setting or an empty query."""


class BusyError(HiloError):
    """Another process holds the lock."""


class UnreachableError(HiloError):
    """Another computer gave no answer. The request may or may not have arrived."""
