"""The real daemon, as a process, with a clock that a test can move."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from hilo import clock
from hilo.actions.health.status import status
from hilo.home import database
from hilo.home.daemon_state import daemon_state

PATIENCE_SECONDS = 90


def eventually(condition):
    """The condition's first true value. The limit only ends a failing test; nothing is timed."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.05
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
        # Each look takes time from the process that is waited for.
        pause = min(pause * 1.3, 0.25)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Node:
    def __init__(self, home, monkeypatch):
        self.home, self.process, self._shift = home, None, timedelta()
        self._shift_file = home.root.parent / "clock-shift"
        self._shift_file.write_text("0")
        monkeypatch.setenv("CLOCK_SHIFT_FILE", str(self._shift_file))
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("shifted_clock")))
        monkeypatch.setattr(clock, "now", lambda: datetime.now(UTC) + self._shift)

    def set_clock(self, moment, wake=True):
        self._shift = datetime.fromisoformat(moment) - datetime.now(UTC)
        staged = self._shift_file.with_suffix(".new")
        staged.write_text(str(self._shift.total_seconds()))
        staged.replace(self._shift_file)
        if wake:
            # Saves waiting for the next tick.
            self.home.agent_file(self.home.agent_names()[0]).touch()

    def start(self, environment=None):
        self.process = subprocess.Popen([sys.executable, "-m", "hilo", "daemon", "run"], env=environment)
        eventually(
            lambda: (
                daemon_state(self.home).pid == self.process.pid
                and self.query("SELECT 1 FROM schedules WHERE job = '@report'")
            )
        )

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def children(self, standby_too=True):
        every = psutil.Process(self.process.pid).children(recursive=True)
        return [child.pid for child in every if standby_too or "hilo.cli.standby" not in child.cmdline()]

    def agent(self, name="scout"):
        return status(self.home, [name]).agents[0]

    def query(self, sql):
        with database.connect(self.home) as db:
            return [tuple(row) for row in db.execute(sql)]

    def close(self):
        if self.process and self.process.poll() is None:
            self.stop()
        if pid := daemon_state(self.home).pid:
            os.kill(pid, 9)
        if self.home.log_file.exists():
            print(self.home.log_file.read_text())
