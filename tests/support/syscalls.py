"""Running a command under strace, which can kill it or fill its disk at any one system call, SQLite's included."""

import ctypes
import os
import re
import subprocess
import traceback

from tests.support.cli import hilo

_NEEDS_ROOM = ("write", "pwrite64", "sendfile", "copy_file_range", "mkdir", "mkdirat", "link", "linkat")
_OTHERS = ("fsync", "fdatasync", "rename", "renameat", "renameat2", "unlink", "unlinkat", "rmdir", "ftruncate")
_PR_SET_PTRACER, _ANY = 0x59616D61, ctypes.c_ulong(-1)
TRACEBACK = 99


def kill(calls, step):
    return [f"{calls[step]}:signal=KILL:when={calls[: step + 1].count(calls[step])}"]


def full_once(calls, step):
    return [f"{calls[step]}:error=ENOSPC:when={calls[: step + 1].count(calls[step])}"]


def full_from_then_on(calls, step):
    failing = {*_NEEDS_ROOM, calls[step]}.intersection(calls)
    return [f"{name}:error=ENOSPC:when={calls[:step].count(name) + 1}+" for name in failing]


def traced(command, log, injections=()):
    """The exit code, and the names of the calls that changed the disk, in order."""
    waiting, go = os.pipe()
    ready, is_ready = os.pipe()
    if not (child := os.fork()):
        code = TRACEBACK
        try:
            ctypes.CDLL(None).prctl(_PR_SET_PTRACER, _ANY)
            os.close(is_ready)
            os.close(go)
            code = hilo(*command, code=None).code if os.read(waiting, 1) else 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    os.close(is_ready)
    os.read(ready, 1)
    # The question marks are for calls that some processors lack.
    options = [
        f"--trace={','.join(f'?{it}' for it in _NEEDS_ROOM + _OTHERS)}",
        *(f"--inject={it}" for it in injections),
    ]
    with subprocess.Popen(["strace", "-p", str(child), "-o", log, *options], stderr=subprocess.PIPE) as strace:
        if attached := b"attached" in strace.stderr.readline():
            os.write(go, b".")
        for descriptor in (waiting, go, ready):
            os.close(descriptor)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if not attached:
        raise PermissionError("strace cannot attach to a process here")
    return code, re.findall(r"(?m)^(\w+)\(", log.read_text())
