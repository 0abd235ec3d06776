import threading
from types import SimpleNamespace

import pytest

from hilo.consolidate.connections import deadlines
from hilo.consolidate.connections.deadlines import Deadlines, StalledError
from hilo.consolidate.halts import Halt, HaltError


def test_a_request_gives_its_answer_or_its_error():
    assert Deadlines().wait_for(lambda: 7) == 7
    with pytest.raises(ZeroDivisionError):
        Deadlines().wait_for(lambda: 1 / 0)


def test_a_request_that_never_ends_is_left():
    released = threading.Event()
    with pytest.raises(StalledError, match="no progress"):
        Deadlines(progress_seconds=0.01).wait_for(released.wait)
    released.set()


def test_progress_moves_its_own_deadline_but_not_that_of_the_batch(monkeypatch):
    time = SimpleNamespace(now=0, monotonic=lambda: time.now)
    monkeypatch.setattr(deadlines, "time", time)
    limits = Deadlines(batch_seconds=600, progress_seconds=300)
    time.now = 250
    limits.note_progress()
    assert limits.seconds_left() == 300
    time.now = 500
    limits.note_progress()
    assert limits.seconds_left() == 100
    time.now = 601
    with pytest.raises(HaltError, match="after 10 minutes") as raised:
        limits.seconds_left()
    assert raised.value.halt is Halt.TOO_LARGE
