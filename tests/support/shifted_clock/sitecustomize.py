"""On PYTHONPATH, this shifts Hilo's clock in every process by the seconds in the file that CLOCK_SHIFT_FILE names."""

import os
import sys


def shift_clock():
    from datetime import UTC, datetime, timedelta
    from pathlib import Path

    from hilo import clock

    def now():
        return datetime.now(UTC) + timedelta(seconds=float(Path(os.environ["CLOCK_SHIFT_FILE"]).read_text()))

    clock.now = now


if any(word.endswith("hilo-hook") for word in sys.orig_argv):
    from hilo.harness import hook

    # Nearly the host's own limit, so that a busy test machine does not make a hook give up.
    hook._DAEMON_BY, hook._ALL_BY = 2.4, 2.7
    # Only a hook's child reads the clock, and those imports would double the cost of each hook.
    os.register_at_fork(after_in_child=shift_clock)
else:
    shift_clock()
