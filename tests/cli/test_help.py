"""The examples in help work as they are printed."""

import shlex
from pathlib import Path

from hilo.cli.commands import GROUPS
from hilo.cli.help import EXAMPLES
from tests.support.cli import hilo


def test_each_example_is_in_its_commands_help():
    for example in EXAMPLES:
        assert f"    {example}\n" in hilo(example.split()[1], "--help").out
    assert set(GROUPS["Everyday"]) - {example.split()[1] for example in EXAMPLES} == {"ui"}


def test_the_examples_run_one_after_another(home, monkeypatch):
    monkeypatch.chdir(Path.home())
    Path(".codex/sessions").mkdir(parents=True)
    Path(".claude/projects").mkdir(parents=True)
    for example in EXAMPLES:
        words = [Path(word).expanduser() if word.startswith("~") else word for word in shlex.split(example)[1:]]
        # The demo is slow and has its own tests, so it is only parsed.
        ran = hilo(*words, *["--help"] * (words[0] == "demo"), code=None)
        assert ran.code == 0 or (words[0] == "status" and not ran.err), f"{example}\n{ran.out}{ran.err}"
        if words[:2] == ["agent", "add"]:
            hilo("agent", "set", words[2], "semantic=false")
