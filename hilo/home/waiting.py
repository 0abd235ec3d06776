"""Waiting for a request until a deadline. An SDK's own timeout restarts with every byte, and omits name lookup."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Answer = TypeVar("Answer")


def within(seconds_left: Callable[[], float], request: Callable[[], Answer]) -> Answer:
    """The request's answer, unless `seconds_left` raises first, as it must when there are none.

    The request runs on a thread, so it must not use the database. Closing its client ends a late one.
    """
    answer: Future[Answer] = Future()

    def run() -> None:
        try:
            answer.set_result(request())
        except BaseException as error:
            answer.set_exception(error)

    seconds = seconds_left()
    threading.Thread(target=run, daemon=True).start()
    while not wait([answer], seconds).done:
        seconds = seconds_left()
    return answer.result()


def countdown(seconds: float, too_late: Exception) -> Callable[[], float]:
    """A `seconds_left` for a deadline that many seconds from now."""
    deadline = time.monotonic() + seconds

    def seconds_left() -> float:
        if (left := deadline - time.monotonic()) <= 0:
            raise too_late
        return left

    return seconds_left
