import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import hilo
from tests.support.homes import make_agent
from tests.support.work_sessions import asked, work_in


def offers(line):
    return hilo("completion", "bash", "--", *line.split(" ")).out.splitlines()


def test_commands_options_agents_and_projects_are_offered(agent):
    make_agent(agent.home, "scribe")
    work_in(agent, "/work/shop", asked("Fix the login."))
    assert offers("sea") == ["search"]
    assert offers("project re") == ["rename"]
    assert offers("search tax --s") == ["--scope", "--since"]
    for line in ("search -a ", "status --agent = sc", "agent set ", "agent remove s", "workspace add team scout "):
        assert offers(line) == ["scout", "scribe"]
    for line in ("search --json --project ", "project merge shop ", "project rename "):
        assert offers(line) == ["shop"]
    for line in ("agent add ", "agent set scout ", "connect codex --project ", "search ", "--home /nowhere status -a "):
        assert offers(line) == []


def test_the_shell_is_the_owners_unless_named(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    assert hilo("completion").out == hilo("completion", "ZSH").out
    assert "Name bash, zsh or fish" in hilo("completion", "csh", code=2).err


SESSIONS = {
    "bash": 'eval "$(hilo completion bash)"; COMP_WORDS=(hilo search -a sc); COMP_CWORD=3; _hilo hilo; echo $COMPREPLY',
    "fish": "hilo completion fish | source; complete -C 'hilo search -a sc'",
}


@pytest.mark.parametrize("shell", SESSIONS)
def test_the_script_works_in_its_shell(agent, shell, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    assert (
        subprocess.run([shell, "-c", SESSIONS[shell]], capture_output=True, text=True, check=True).stdout == "scout\n"
    )
