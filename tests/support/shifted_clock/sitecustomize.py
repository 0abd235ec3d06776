"""On PYTHONPATH, this shifts Hilo's clock in every process by the seconds in the file that CLOCK_SHIFT_FILE names."""

import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hilo import clock

clock.now = lambda: datetime.now(UTC) + timedelta(seconds=float(Path(os.environ["CLOCK_SHIFT_FILE"]).read_text()))

if any(word.endswith("hilo-hook") for word in sys.orig_argv):
    from hilo.harness import hook

    # Nearly the host's own limit, so that a busy test machine does not make a hook give up.
    hook._DAEMON_BY, hook._ALL_BY = 2.4, 2.7
