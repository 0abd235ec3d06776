"""The options that commands share."""

import os
import shlex

import pytest

from hilo.harness import hook
from tests.support.cli import hilo


def test_home_stands_before_or_after_the_command_and_leaves_the_environment_alone(home, tmp_path):
    before, other = dict(os.environ), tmp_path / "other"
    assert hilo("--home", other, "init", "--json").json["home"] == str(other)
    hilo("--home", other, "agent", "add", "coder")
    assert "coder" in hilo("agent", "list", "--home", other).out
    assert "coder" not in hilo("--home", other, "agent", "list", "--home", home.root).out
    assert "coder" not in hilo("agent", "list").out
    assert dict(os.environ) == before


def test_the_backup_command_is_told_the_home(home, tmp_path):
    other, seen = tmp_path / "other", tmp_path / "seen"
    hilo("--home", other, "init")
    command = shlex.join(["sh", "-c", f"printenv HILO_HOME > {shlex.quote(str(seen))}"])
    hilo("--home", other, "config", "set", f"backup_command={command}")
    hilo("--home", other, "backup")
    assert seen.read_text() == f"{other}\n"


@pytest.mark.parametrize("flag", ["--host", "--harness"])
def test_a_host_is_named_by_either_flag(agent, flag):
    hilo("agent", "set", agent.name, "identity=override")
    assert hilo("identity", "show", flag, "Codex", "--json").json["mode"] == "override"
    assert "no host named 'emacs'" in hilo("context", flag, "emacs", code=2).err
    assert hook._flags([flag, "codex"])["--harness"] == "codex"
    assert "--host, --harness" in hilo("context", "--help").out
