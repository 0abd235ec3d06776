"""The owner's `backup_command`. Its arguments may hold a token, so messages name only the program."""

import os
import shlex
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import IO

from hilo.home.layout import Home
from hilo.home.processes import guarded, scratch_folder
from hilo.memory.credentials import redact

TIME_LIMIT_SECONDS = 1800
_SHELL_WORDS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_TAIL_BYTES = 16_000
_FIX = "The archive itself is good. Correct it with `hilo config set backup_command=...`, then run `hilo backup`."


def run_command(home: Home, line: str, archive: Path) -> str | None:
    """Run the command on the archive, and return why it failed, if it did."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        return f"backup_command cannot be split into words: {str(error).lower()}. {_FIX}"
    if operators := _SHELL_WORDS.intersection(words):
        return f"backup_command holds `{min(operators)}`, but no shell runs it; put the line in a script. {_FIX}"
    words = [str(Path.home()) + word[1:] if word.startswith("~/") else word for word in words]
    try:
        fault = _run(home, [*words, str(archive)])
    except (OSError, ValueError) as error:
        fault = f"could not be started: {error}"
    return fault and f"backup_command ({redact(words[0])}) {fault.rstrip('.')}. {_FIX}"


def _run(home: Home, command: list[str]) -> str | None:
    with scratch_folder() as scratch, tempfile.TemporaryFile() as errors:
        with guarded(command, os.environ | {"HILO_HOME": str(home.root)}, scratch, errors) as process:
            assert process.stdin and process.stdout
            process.stdin.close()
            threading.Thread(target=_discard, args=[process.stdout], daemon=True).start()
            try:
                status = process.wait(TIME_LIMIT_SECONDS)
            except subprocess.TimeoutExpired:
                return f"was stopped after {TIME_LIMIT_SECONDS:,} seconds"
        return f"ended with status {status}{_last_words(errors)}" if status else None


def _discard(output: IO[bytes]) -> None:
    with output:
        while output.read(65_536):
            pass


def _last_words(errors: IO[bytes]) -> str:
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - _TAIL_BYTES))
    lines = redact(errors.read().decode(errors="replace")).strip().splitlines()
    return f": {lines[-1].strip()[-300:]}" if lines else ""
