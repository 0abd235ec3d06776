"""Everyday commands give the same output and exit code whether the daemon's standby runs them or `hilo` does."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from hilo.cli import by_daemon
from hilo.node.server import serving
from tests.support.cli import hilo
from tests.support.daemons import eventually, is_gone
from tests.support.homes import make_agent, write_notes
from tests.support.imports import imported_by

pytestmark = pytest.mark.agent(semantic=False, paused=True)
HILO = [sys.executable, "-m", "hilo"]


def process(*words):
    ran = subprocess.run([*HILO, *words], input="", capture_output=True, text=True, check=False)
    return ran.returncode, ran.stdout, ran.stderr


def in_this_process(*words):
    ran = hilo(*words, code=None)
    return ran.code, ran.out, ran.err


def is_left_to_standby(*words):
    return "hilo.cli.here" not in imported_by("hilo.cli.main", *words)


@pytest.fixture
def standby(agent, node):
    write_notes(agent.tree, {"people.md": "- My accountant is Priya, in Köln.\n"})
    hilo("index")
    node.start()
    eventually(lambda: is_left_to_standby("status"))
    return next(it for it in map(psutil.Process, node.children()) if "hilo.cli.standby" in it.cmdline())


@pytest.mark.slow
def test_the_callers_words_folder_environment_and_terminal_are_used(standby, home, monkeypatch):
    write_notes(make_agent(home, "other", semantic=False, paused=True).tree, {"tax.md": "- The accountant left.\n"})
    monkeypatch.chdir(home.root.parent)
    several = ("search", "accountant")
    assert process(*several) == in_this_process(*several)
    assert process(*several)[0] == 2
    monkeypatch.setenv("HILO_AGENT", "scout")
    monkeypatch.setenv("HILO_HOME", "/nowhere")
    lines = ("search accountant", "search Köln --json", "search x --nonsense", "read missing.md", "agent list")
    for words in (*lines, "search -h", "agent list -h"):
        line = (*words.split(), "--home", home.root.name)
        assert process(*line) == in_this_process(*line)
    assert is_left_to_standby(f"--home={home.root}", "search", "accountant")
    assert not is_left_to_standby("remember", "--home", str(home.root), "--help")

    ours, theirs = pty.openpty()
    subprocess.run([*HILO, *several, "--home", home.root], stdin=theirs, stdout=theirs, stderr=theirs, check=True)
    assert b"\x1b[36mpeople.md:1" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)


@pytest.mark.slow
def test_hilo_does_the_work_if_the_daemon_or_its_standby_is_stuck_or_gone(standby, node):
    expected = in_this_process("search", "accountant")
    assert "Priya" in expected[1]
    for stuck in (psutil.Process(node.process.pid), standby):
        stuck.suspend()
        try:
            assert process("search", "accountant") == expected
        finally:
            stuck.resume()
    standby.kill()
    assert process("search", "accountant") == expected
    eventually(lambda: is_left_to_standby("status"))
    children = node.children()
    node.process.send_signal(signal.SIGKILL)
    eventually(lambda: all(map(is_gone, children)))
    assert process("search", "accountant") == expected


@pytest.mark.parametrize("greeting", [b"{}\n", b"another installation", by_daemon.greeting()])
def test_another_version_or_one_that_dies_leaves_the_work_here(home, greeting, monkeypatch):
    monkeypatch.setattr(sys, "stdin", sys.__stdin__)
    sent = []

    def greet(caller):
        caller.sendall(greeting)
        sent.append(caller.recv(1))

    with serving(home, {}, None, greet):
        assert by_daemon.run(["status"]) is None
        eventually(lambda: sent)
    assert bool(sent[0]) == (greeting == by_daemon.greeting())


def test_it_has_loaded_all_that_search_and_status_need_and_nothing_with_threads(agent, node):
    write_notes(agent.tree, {"people.md": "- My accountant is Priya.\n"})
    node.start()
    script = """
import sys
from hilo.cli import here, standby
standby.load()
assert "numpy" not in sys.modules
before = set(sys.modules)
for words in (["search", "accountant"], ["status"]):
    here.run(words)
print("\\nlate:", *sorted(set(sys.modules) - before))"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=Path.home()
    )
    assert "Priya" in printed.stdout
    assert printed.stdout.rpartition("\nlate:")[2].split() == []
