"""Running another program so that nothing of it outlives its use, even if Hilo is killed.

The program is started by a guard, which is this file run as a script. The guard ends the whole tree when it is told
to, when the program exits, or when Hilo is gone.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

# Time for the program to finish writing its own files before it is killed.
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
# A socket's whole path has to fit in about 100 bytes.
_LONGEST_TEMP_PATH = 60


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An owner-only temporary folder, with a path short enough to hold a socket."""
    parent = None if len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMP_PATH else "/tmp"
    with tempfile.TemporaryDirectory(prefix="hilo-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def guarded(
    command: Sequence[str], environment: Mapping[str, str], scratch: Path, stderr: IO[bytes]
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run a command in an empty folder within `scratch`, with pipes to and from it.

    Its tree is gone when the block ends. If Hilo dies first, the guard removes `scratch` too.
    """
    folder = tempfile.mkdtemp(dir=scratch)
    guard = subprocess.Popen(
        [sys.executable, "-P", __file__, str(os.getpid()), str(scratch), *command],
        env=environment,
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
    )
    try:
        yield guard
    finally:
        guard.terminate()
        with suppress(subprocess.TimeoutExpired):
            guard.wait(2 * _GRACE_SECONDS)
        if guard.returncode is None or guard.returncode < 0:  # the guard is stuck, or was killed itself
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
            guard.wait()


def _guard(owner: int, scratch: str, command: Sequence[str]) -> int:
    told_to_stop: list[int] = []
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda received, _: told_to_stop.append(received))
    if sys.platform == "linux":
        # Orphans come to the guard instead of to init, so that leaving the process group hides nothing.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(error.strerror, file=sys.stderr)
        return 127
    while child.returncode is None and not told_to_stop and os.getppid() == owner:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)

    tree = _others()
    # Not SIGTERM: on that, Claude Code closes its tools and may put their errors to the model before it exits.
    child.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_SECONDS)
    while tree := [process for process in {*tree, *_others()} if _killed(process)]:
        psutil.wait_procs(tree, _POLL_SECONDS)
    if os.getppid() != owner:
        shutil.rmtree(scratch, ignore_errors=True)
    return child.returncode if child.returncode is not None and child.returncode >= 0 else 1


def _others() -> list[psutil.Process]:
    """The guard's descendants, and members of its group that have lost their parent."""
    found = psutil.Process().children(recursive=True)
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid not in (0, os.getpid()) and os.getpgid(pid) == os.getpid():
                found.append(psutil.Process(pid))
    return found


def _killed(process: psutil.Process) -> bool:
    """Kill the process, and say whether it was still running."""
    with suppress(psutil.Error):
        if process.status() != psutil.STATUS_ZOMBIE:
            process.kill()
            return True
        process.wait(0)
    return False


if __name__ == "__main__":
    sys.exit(_guard(int(sys.argv[1]), sys.argv[2], sys.argv[3:]))
