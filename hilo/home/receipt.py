"""The hook's word that its host has a reply. A reply that was written may still have come second, or too late."""

import os
import select

_PATIENCE_SECONDS = 2


def require_receipt(pipe: int) -> None:
    """The hook writes to this pipe once it has printed the reply. If it ends without, the pipe only closes."""
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    if not (waiting.poll(_PATIENCE_SECONDS * 1_000) and os.read(pipe, 1)):
        raise BrokenPipeError("The hook did not print this reply.")
