"""The `hilo` command. It imports nothing until it knows who will do the work; tests/cli/test_main.py holds it to that.

The overview needs no parser. An everyday command goes to the daemon's standby, which has everything loaded. Whatever
is left runs here.
"""

import gc
import os
import sys

from hilo.cli import by_daemon, commands

# Importing makes many objects and no garbage, and the collector's default would sift them a hundred times.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: list[str] | None = None) -> None:
    """With `arguments`, the caller is another program, whose streams and process are left as they are."""
    words = sys.argv[1:] if arguments is None else arguments
    if words in (["--help"], ["-h"]) and _printed_overview():
        sys.exit(0)
    if arguments is None:
        if commands.is_everyday(words) and (code := by_daemon.run(words)) is not None:
            os._exit(code)
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)

    from hilo.cli import here

    sys.exit(here.run(words) if arguments is not None else here.run_as_process(words))


def _printed_overview() -> bool:
    try:
        print(commands.overview(), flush=True)
    except OSError:
        return False  # the usual way fails too, and says why
    return True
