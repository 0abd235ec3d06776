"""A hook's confirmation that it printed the daemon's reply. A reply that was sent may still have come too late."""

import os
import select

_PATIENCE_SECONDS = 2


def require_receipt(pipe: int) -> None:
    """Raise unless the hook confirms. It writes a byte to the pipe after printing, and otherwise just closes it."""
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    if not (waiting.poll(_PATIENCE_SECONDS * 1_000) and os.read(pipe, 1)):
        raise BrokenPipeError("The hook did not print this reply.")
