"""Running a command line in this process, and turning what it raises into a line and an exit code."""

import atexit
import gc
import os
import sys
from pathlib import Path

from hilo.cli import commands, plain_search
from hilo.cli.output import print_error, say
from hilo.errors import HiloError, UsageError


def run_as_process(words: list[str]) -> int:
    _replace_closed_streams()
    if commands.named_in(words)[:1] != ["search"]:
        # Garbage collection of every imported module at exit would take a sixth of a short command's time.
        atexit.register(gc.freeze)
        return run_watched(words)
    # numpy would take longer to start its threads than one query gains from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    code = run_watched(words)
    sys.stderr.flush()
    os._exit(code)  # a search leaves nothing to tidy up


def _replace_closed_streams() -> None:
    """Python makes a closed stream None, and the next file that is opened would get its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def run_watched(words: list[str]) -> int:
    """Run it for a person, who is shown that a slow command is at work."""
    can_redraw = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    if not can_redraw or commands.owns_the_terminal(words):
        return run(words)
    from hilo.cli.spinner import spinning

    with spinning():
        return run(words)


def run(words: list[str]) -> int:
    try:
        code = _exit_code(words)
        sys.stdout.flush()
        return code
    except HiloError as error:
        if error.details:
            say(error.details.rstrip("\n"))
        return _failed(str(error), 2 if isinstance(error, UsageError) else 1)
    except UnicodeEncodeError as error:
        if error.encoding != "utf-8":
            raise
        return _failed("An argument is not UTF-8 text. Check the terminal's encoding, and type it again.", 2)
    except BrokenPipeError:
        _drop_unwritable_output()
        return 1
    except OSError as error:
        _drop_unwritable_output()
        return _failed(_explained(error), 1)
    except KeyboardInterrupt:
        return 130


def _exit_code(words: list[str]) -> int:
    if plain_search.ran(words):
        return 0
    from hilo.cli import parser

    try:
        parser.root()(words, prog_name="hilo")
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def _drop_unwritable_output() -> None:
    """Python would try once more as it ends, and exit with 120."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _explained(error: OSError) -> str:
    if isinstance(error, FileNotFoundError) and not error.filename:
        try:
            Path.cwd()
        except FileNotFoundError:
            return "The folder that you are in has been deleted. Change to another, and run this again."
    place = f" ({error.filename})" if error.filename else ""
    return f"{error.strerror or error}{place}. Check the path, its permissions and the disk's free space."


def _failed(message: str, code: int) -> int:
    print_error(message)
    return code
