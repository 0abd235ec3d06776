import io
import sys
import time

import pytest

from hilo.cli import spinner
from hilo.cli.output import progress, say
from tests.support.daemons import eventually


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(spinner, "SILENT_SECONDS", 0)
    monkeypatch.setattr(spinner, "_FRAME_SECONDS", 0.001)
    return io.StringIO()


def on_screen(terminal):
    return [line.rpartition("\r\x1b[K")[2] for line in terminal.getvalue().split("\n")]


def test_silence_shows_a_spinner_that_leaves_no_trace(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(sys, "stderr", terminal)
    with spinner.spinning():
        eventually(lambda: "Working" in on_screen(terminal)[-1])
        say("Done with one.")
        eventually(lambda: "Working" in on_screen(terminal)[-1])
    assert on_screen(terminal) == ["Done with one.", ""]


def test_a_question_is_not_drawn_over_and_the_spinner_returns_after_its_answer(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal)
    with spinner.spinning():
        sys.stderr.write("Go on? ")
        time.sleep(0.05)
        assert on_screen(terminal) == ["Go on? "]
        with spinner.typing_expected():
            terminal.write("y\n")
        eventually(lambda: "Working" in on_screen(terminal)[-1])
    assert on_screen(terminal) == ["Go on? y", ""]


def test_the_spinner_returns_after_a_progress_bar(terminal, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setattr(sys, "stderr", terminal)
    with spinner.spinning():
        with progress("Reading") as report:
            report(1, 2)
        eventually(lambda: "Working" in terminal.getvalue().rpartition("Reading")[2])


def test_a_background_job_does_not_draw_over_the_shells_prompt(terminal, monkeypatch):
    monkeypatch.setattr(terminal, "fileno", lambda: 2)
    monkeypatch.setattr("os.tcgetpgrp", lambda _: -1)
    monkeypatch.setattr(sys, "stderr", terminal)
    with spinner.spinning():
        time.sleep(0.05)
    assert terminal.getvalue() == ""
