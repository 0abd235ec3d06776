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
    assert (
        modules & (SLOW_STANDARD | {"hilo.memory.revisions", "hilo.consolidate.runs", "hilo.capture.intake"}) == set()
    )


def test_a_search_of_notes_alone_imports_no_conversation_index(agent):
    write_notes(agent.tree, {"people.md": "- My accountant is Priya.\n"})
    hilo("index")
    modules = imported_by("hilo.cli.main", "search", "accountant")
    assert "hilo.search.searcher" in modules
    assert "hilo.conversations.index" not in modules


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


def in_a_shell(line):
    script = f'hilo() {{ "{sys.executable}" -m hilo "$@"; }}; {line}'
    ran = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=False)
    return ran.returncode, ran.stdout, ran.stderr


def test_closed_streams_are_taken_for_empty_ones(agent):
    assert in_a_shell("hilo agent list --json >&- <&-") == (0, "", "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("words", ["--help", "agent list"])
def test_output_to_a_full_disk_ends_with_one_line(agent, words):
    code, _, err = in_a_shell(f"hilo {words} >/dev/full")
    assert code == 1 and err.startswith("error: No space left") and err.count("\n") == 1


def test_a_deleted_folder_is_named_as_the_cause(agent, tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert "has been deleted" in hilo("search", "accountant", code=1).err


def test_a_table_has_a_rule_in_any_encoding(agent):
    assert set(in_a_shell("export PYTHONIOENCODING=ascii; hilo agent list")[1].splitlines()[1]) == {"-"}
