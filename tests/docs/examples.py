"""The manual's examples: finding them in a page, and running them as a reader would."""

import os
import re
import shlex
import subprocess
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from typer.main import get_command

from hilo.cli.parser import app
from tests.support.cli import hilo

# These need a service, a provider, another computer, a real host or a person at the keyboard.
_NEEDS_THE_WORLD = re.compile(
    r"hilo (daemon|doctor|ui|serve|join|chat|key set|identity edit|computer ask|publish|update$|report --send)"
    r"|hilo (backup --stdout|config set (update_channel|backup_command|notify))"
    r"|\b(MODEL|CONVERSATION)\b"
    r"|^(?!hilo |echo |cd )"
)
# What differs from one run to the next: ids, and times after the sample week of March 2026.
_VARYING = re.compile(r"m-[0-9a-f]{8}|\d{8}-[0-9a-f]{6}|(?!2026-03-0)\d{4}-\d\d-\d\d( \d\d:\d\d)?")


@dataclass(frozen=True)
class Example:
    line: str
    shown: str | None = None  # the output that the page gives, in a `console` block

    @property
    def needs_the_world(self):
        return bool(_NEEDS_THE_WORLD.search(self.line))


def blocks(text):
    """The examples of each `sh` and `console` block."""
    for kind, body in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", text):
        if kind == "console":
            yield [Example(*step.split("\n", 1)) for step in re.split(r"(?m)^\$ ", body)[1:]]
        else:
            lines = body.replace("\\\n", "").splitlines()
            yield [Example(command) for line in lines for command in re.sub(r" +# .*", "", line).split(" && ")]


def parse(line):
    """Fails if the `hilo` command in a shell line has an unknown word or option, or lacks an argument."""
    for words in (shlex.split(part) for part in line.split(" | ") if part.startswith("hilo ")):
        command, (_, *arguments) = get_command(app), words
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context("hilo", arguments)


def run(line):
    """What the line prints, with the user's folder as `~`. ARCHIVE stands for the newest backup."""
    user = os.environ["HOME"]
    if "ARCHIVE" in line:
        line = line.replace("ARCHIVE", str(max(Path(user, ".hilo/backups").glob("*.tar.gz"))))
    piped, _, command = line.rpartition(" | ")
    program, *arguments = (re.sub("^~", user, word) for word in shlex.split(command))
    if program == "cd":
        os.chdir(*arguments)
        return ""
    if program != "hilo":
        return _shell(command)
    with _at_the_keyboard() if arguments[0] == "setup" else nullcontext():
        ran = hilo(*arguments, stdin=_shell(piped) if piped else "")
    return (ran.out + ran.err).replace(user, "~")


@contextmanager
def _at_the_keyboard():
    """The reader presses Enter at the question, on a computer where no service is started."""
    with (
        mock.patch("hilo.cli.setup.in_terminal", return_value=True),
        mock.patch("typer.confirm", lambda question, **_: print(f"{question} [Y/n]:") or True),
        mock.patch("hilo.node.service.has_manager", return_value=False),
    ):
        yield


def _shell(command):
    return subprocess.check_output(command, shell=True, text=True)


def agrees(shown, printed):
    """Whether a page's output is what was printed. `…` stands for any text, and line breaks do not count."""
    shown, printed = (" ".join(_VARYING.sub("*", text).split()) for text in (shown, printed))
    return bool(re.fullmatch(".*".join(re.escape(part.strip()) for part in shown.split("…")), printed))
