"""Asking a version of Hilo whether it works. It is only ever given a copy of the home, so a bad one harms nothing."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic import BaseModel, ValidationError

from hilo.actions.backup.restoration import restore
from hilo.home.layout import Home
from hilo.home.processes import guarded, scratch_folder
from hilo.hosts.commands import program
from hilo.memory.credentials import redact

TIME_LIMIT_SECONDS = 600
_START = "start"


class SelfTest(BaseModel):
    """What `hilo update --self-test --json` prints. Earlier releases read it, so fields may only be added."""

    version: str
    # Why each check failed, by the name of the check.
    faults: dict[str, str]


def fault_of(python: Path, version: str, backup: Path) -> str | None:
    """Why the new version is unfit. A check that also fails today is the home's fault, and must not block a repair."""
    faults = _self_test(python, backup).faults
    old = _self_test(Path(sys.executable), backup).faults if faults and _START not in faults else {}
    new = (redact(f"{check}: {why}") for check, why in faults.items() if check not in old)
    return next(new, None) or fault_of_commands(python, version)


def fault_of_commands(python: Path, version: str) -> str | None:
    """Check the commands that hosts call. Their scripts are not swapped, and have to lead to the new version."""
    for name, argument, wanted in (("hilo", "--version", f"hilo {version}"), ("hilo-hook", "--help", "")):
        command = [word for word in program(name) if word != sys.executable]
        try:
            ran = subprocess.run([python, *command, argument], input=b"", capture_output=True, timeout=60)
        except subprocess.TimeoutExpired:
            return f"`{name}` hangs"
        if ran.returncode or not ran.stdout.startswith(wanted.encode()):
            return f"`{name}` fails: {_last_line(ran.stderr or ran.stdout)}"
    return None


def _self_test(python: Path, backup: Path) -> SelfTest:
    with scratch_folder() as scratch, backup.open("rb") as archive, tempfile.TemporaryFile() as errors:
        restore(archive, copy := Home(scratch / "home"), agree=lambda _: None)
        command = [str(python), "-P", "-m", "hilo", "update", "--self-test", "--json", "--home", str(copy.root)]
        with guarded(command, {**os.environ, "HILO_HOME": str(copy.root)}, scratch, errors) as process:
            try:
                return SelfTest.model_validate_json(process.communicate(timeout=TIME_LIMIT_SECONDS)[0])
            except subprocess.TimeoutExpired:
                why = f"no answer in {TIME_LIMIT_SECONDS} seconds"
            except ValidationError:
                errors.seek(0)
                why = _last_line(errors.read())
        return SelfTest(version="", faults={_START: why})


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2][:300] or "it ended without a word"
