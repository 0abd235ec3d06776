"""On PYTHONPATH, this shifts Hilo's clock in every process by the seconds in the file that CLOCK_SHIFT_FILE names."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hilo import clock

clock.now = lambda: datetime.now(UTC) + timedelta(seconds=float(Path(os.environ["CLOCK_SHIFT_FILE"]).read_text()))
