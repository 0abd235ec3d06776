"""Running `hilo` in this process, through its real entry point."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

from hilo.cli.main import main


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class _Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def hilo(*arguments, stdin="", terminal=False, code=0):
    """Fails the test unless the command exits with `code`; None takes any."""
    wrapper = _Terminal if terminal else io.TextIOWrapper
    given = wrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()), encoding="utf-8")
    out, err = (wrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with mock.patch("sys.stdin", given), redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as ending:
            ran = Ran(ending.code or 0, *(it.buffer.getvalue().decode(errors="surrogateescape") for it in (out, err)))
    assert code in (None, ran.code), f"exit {ran.code}\n{ran.out}\n{ran.err}"
    return ran
