from pathlib import Path

import pytest

from tests.capture.records import PROJECTS, append, plain, write
from tests.support.cli import hilo
from tests.support.homes import make_agent
from tests.support.work_sessions import asked, failed, work_in


@pytest.fixture
def chat(agent, tmp_path):
    file = tmp_path.resolve() / "[red]chat.jsonl"
    write(file, plain(1))
    hilo("source", "add", "jsonl", file, "--since", "all")
    return file


def test_adding_counts_and_capture_stores(agent):
    added = hilo("source", "add", "claude-code", PROJECTS, "--since", "all")
    assert "26 messages in 4 conversations" in added.out
    assert hilo("capture", "--json").json == {"messages": 26, "files": 4, "warnings": []}
    assert "Captured 0 new messages" in hilo("capture", "--reread").out


def test_adding_says_how_much_it_leaves_out(agent, set_clock):
    set_clock("2030-01-01T00:00Z")
    assert "Left out 26 older messages" in hilo("source", "add", "claude-code", PROJECTS).out
    again = hilo("source", "add", "claude-code", PROJECTS, "--exclude", "/home/alex/work", "--exclude", "/x", "--json")
    assert (again.json["elsewhere"], again.json["source"]["exclude"]) == (26, ["/home/alex/work", "/x"])


def test_an_empty_folder_is_added_with_a_warning(agent, tmp_path):
    assert "holds no .jsonl transcripts" in hilo("source", "add", "jsonl", tmp_path).err


def test_a_bad_line_is_a_warning_and_the_command_succeeds(chat):
    append(chat, b"oops\n", plain(2))
    ran = hilo("capture")
    assert ran.err.startswith(f"warning: {chat}:2 is not valid JSON")
    assert "Captured 2 new messages" in ran.out


def test_pause_resume_and_remove(chat):
    hilo("source", "pause", chat)
    assert hilo("source", "list", "--json").json["sources"][0]["paused"] is True
    assert "Paused, so not read" in hilo("capture").out
    assert "will be captured" in hilo("source", "resume", "1").out
    assert "Nothing was paused" in hilo("source", "resume", "--discard").out
    assert hilo("capture", "--json").json["messages"] == 1
    hilo("source", "remove", "jsonl")
    assert "has no sources" in hilo("source", "list").out


def test_the_list_shows_problems(chat):
    chat.unlink()
    listed = hilo("source", "list")
    assert str(chat) in listed.out
    assert "problem" in listed.out
    assert f"{chat} is missing" in listed.err


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (("add", "emacs", "."), 2, "no host named"),
        (("add", "jsonl", ".", "--since", "lately"), 2, "Cannot read 'lately'"),
        (("add", "jsonl", "/no/such/folder"), 1, "no file or folder"),
        (("pause", "7"), 1, "has no source '7'"),
    ],
)
def test_a_wrong_request_gets_one_line(chat, words, code, cause):
    [line] = hilo("source", *words, code=code).err.splitlines()
    assert cause in line


def test_capture_counts_steps_apart_as_adding_did(agent, tmp_path):
    work_in(agent, tmp_path, asked("Build it."), failed("make", "No rule."), failed("make all", "No rule."))
    other = make_agent(agent.home, "other")
    transcripts = Path.home() / f"{agent.name}-sessions"
    assert "To capture: 1 message" in hilo("source", "add", "claude-code", transcripts, "-a", other.name).out
    assert "Captured 1 new message and 2 steps from" in hilo("capture", "-a", other.name).out
