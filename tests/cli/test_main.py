"""What each way into `hilo` may import. Imports are nearly all of a short command's time."""

import subprocess
import sys

import pytest

from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.imports import imported_by, libraries_in

pytestmark = pytest.mark.agent(semantic=False)
THIN = {"hilo", "hilo.cli", "hilo.cli.main", "hilo.cli.commands", "hilo.cli.by_daemon"}
SLOW_STANDARD = {"asyncio", "email", "http", "importlib.metadata", "logging", "ssl", "subprocess", "urllib.request"}


@pytest.fixture
def filled(agent):
    write_notes(agent.tree, {"people.md": "- My accountant is Priya.\n"})
    say(agent, "The accountant wants the invoices by Friday.")
    hilo("capture")
    hilo("index")


def test_the_overview_imports_only_the_list_of_commands():
    assert imported_by("hilo.cli.main", "--help") - set(sys.builtin_module_names) <= THIN | {"_socket"}


def test_a_search_by_keywords_imports_no_parser_and_nothing_for_networks_or_writing(filled):
    modules = imported_by("hilo.cli.main", "search", "accountant")
    assert "hilo.conversations.searcher" in modules
    assert libraries_in(modules) <= {"numpy", "yaml", "py_rust_stemmers", "snowballstemmer"}
    assert modules & (SLOW_STANDARD | {"hilo.consolidate.runs", "hilo.capture.intake"}) == set()


def test_status_imports_no_model_and_no_numpy(filled):
    modules = imported_by("hilo.cli.main", "status")
    assert "hilo.actions.health.status" in modules
    assert libraries_in(modules).isdisjoint({"numpy", "anthropic", "openai", "httpx2", "onnxruntime", "mcp"})


def test_a_sessions_start_imports_only_what_reads_settings_and_notes(filled, home):
    script = "from hilo.harness.alone import answer_alone; import os; answer_alone(None, ARGUMENTS, b'{}', 1, 0)"
    for part in ("identity", "handover", "profile", "contents"):
        modules = imported_by(script=script.replace("ARGUMENTS", repr(["session-start", "--part", part])))
        assert "hilo.recall.context" in modules
        assert libraries_in(modules) <= {"yaml", "pyromark", "py_rust_stemmers"}
        assert modules & SLOW_STANDARD == set()


def test_hilo_alone_points_to_setup_until_there_is_an_agent():
    assert "hilo setup " in (new := hilo(code=2).err)
    assert "Everyday:" not in new
    hilo("init")
    hilo("agent", "add", "scout")
    assert hilo(code=2).err == hilo("--help").out == hilo("--home", "x", "-h").out


def test_a_reader_that_has_gone_ends_the_command_quietly(filled):
    for words in (["search", "accountant"], ["search", "--json", "accountant"], ["status"], ["--help"]):
        command = [sys.executable, "-m", "hilo", *words]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            process.stdout.close()
            assert "Error" not in process.stderr.read()
        assert process.returncode == 1
