"""One job of the daemon, in a process of its own: `python -m hilo.node.job HOME KIND [AGENT]`.

A job that hangs, leaks or crashes takes nothing else with it, and its libraries never weigh on the idle daemon.
It prints one line for the log.
"""

import atexit
import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from hilo.errors import BusyError, HiloError
from hilo.home.layout import Home
from hilo.node.children import GRACE_SECONDS


def consolidate(home: Home, name: str, forming: bool = False) -> str:
    from hilo.actions.runs.consolidate import form, start
    from hilo.memory.agent import Agent

    try:
        result = (form if forming else start)(Agent.load(home, name), scheduled=True)
    except BusyError as error:
        return error.cause
    progress = f" (run {result.run}, {result.batches_verified} of {result.batches_total})" if result.run else ""
    return " ".join([result.outcome + progress, *result.errors])


def deliver(home: Home) -> str:
    from hilo.actions.health import delivery

    sent, failures = delivery.deliver(home)
    return " ".join([f"sent {sent}.", *failures])


def report(home: Home) -> str:
    from hilo.actions.health import inbox

    inbox.post_report(home)
    return "posted"


def backup(home: Home) -> str:
    from hilo.actions.backup.daily import take_daily

    return take_daily(home)


def orders(home: Home) -> str:
    from hilo.actions.fleet.owner import carry_out

    return " ".join(carry_out(home))


def update(home: Home) -> str:
    from hilo.actions.update import install

    try:
        return str(install.update(home, scheduled=True))
    except HiloError as error:
        return str(error)


def doctor(home: Home) -> str:
    from hilo.actions.doctor.checks import examine

    return json.dumps([asdict(check) for check in examine(home)])


def _end_with_parent() -> None:
    # Not sys.stdin: its lock would still be held when the interpreter shuts down.
    os.read(0, 1)
    # To the main thread, so that it interrupts a wait for the model there.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def run_job(root: str, work: Callable[[Home], str]) -> None:
    atexit.register(gc.freeze)  # spares collecting every imported module at exit
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        print(work(Home.open(root)))
    except (HiloError, OSError) as error:
        sys.exit(str(error))


def main(root: str, kind: str, name: str = "") -> None:
    of_node = {job.__name__: job for job in (deliver, report, backup, doctor, orders, update)}
    run_job(root, of_node.get(kind) or partial(consolidate, name=name, forming=kind == "form"))


if __name__ == "__main__":
    main(*sys.argv[1:])
