"""The indexer process: `python -m hilo.node.indexer HOME`. It reads agents' names and answers each with a JSON line.

It imports nothing heavy until it has work, so an idle one is a bare interpreter.
"""

import json
import os
import queue
import sys
import threading
import time
from collections.abc import Callable

_HEARTBEAT_SECONDS = 5
# Conversations are embedded in turns of this length, so that no edited note waits behind them.
_EMBEDDING_SECONDS = 10


def refresh(root: str, name: str, still_working: Callable[[int, int], None]) -> dict[str, object]:
    from hilo.actions.notes.index import refresh_conversations, refresh_index
    from hilo.errors import HiloError
    from hilo.home.layout import Home
    from hilo.memory.agent import Agent

    try:
        agent = Agent.load(Home.open(root), name)
        result = refresh_index(agent, progress=still_working)
        seconds = 0 if result.embedder_error else _EMBEDDING_SECONDS
        has_more = not refresh_conversations(agent, seconds=seconds, progress=still_working)
    except (HiloError, OSError) as error:
        return {"error": str(error)}
    except Exception as error:  # a fault in one tree must not look like a dead indexer to all the others
        return {"error": f"{type(error).__name__}: {error}"}
    return {"error": result.embedder_error, "passages": result.passages, "embedded": result.embedded, "more": has_more}


def _listen(names: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        names.put(line.strip())
    # The parent is gone. A snapshot appears by one rename, so there is no bad moment to stop.
    os._exit(0)


def main(root: str) -> None:
    # Answers get a descriptor of their own, since libraries print.
    answers = os.dup(1)
    os.dup2(2, 1)
    os.nice(5)
    names, last_sign = queue.SimpleQueue[str](), time.monotonic()

    def still_working(_done: int, _total: int) -> None:
        nonlocal last_sign
        if time.monotonic() - last_sign > _HEARTBEAT_SECONDS:
            last_sign = time.monotonic()
            os.write(answers, b"\n")

    threading.Thread(target=_listen, args=(names,), daemon=True).start()
    while True:
        os.write(answers, json.dumps(refresh(root, names.get(), still_working)).encode() + b"\n")


if __name__ == "__main__":
    main(sys.argv[1])
