"""Files that grow, shrink, move and vanish, and captures that overlap or die."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from hilo.capture import intake
from hilo.capture.readers import lines as line_reader
from hilo.errors import HiloError
from hilo.hosts.jsonl.reader import JsonlReader
from tests.capture.records import append, claude, lines, numbered, plain, texts, write


@pytest.mark.parametrize(("harness", "record"), [("jsonl", plain), ("claude-code", claude)])
def test_copies_and_a_shorter_replacement_give_each_message_once(agent, folder, harness, record):
    add_source(agent, harness, folder, since="all")
    file = folder / "a.jsonl"
    write(file, *map(record, (1, 2, 3)))
    assert capture(agent).messages == 3
    append(file, *map(record, (1, 2, 4)))
    assert capture(agent).messages == 1
    write(file, *map(record, (4, 5)))
    assert capture(agent).messages == 1
    file.rename(folder / "b.jsonl")
    assert capture(agent).messages == 0
    assert texts(agent) == numbered(1, 2, 3, 4, 5)


@pytest.mark.parametrize("extra", [[], [plain(2000)]])
@pytest.mark.parametrize("changed", [1000, 1999])
def test_a_file_rewritten_in_place_is_read_again(agent, chat, changed, extra):
    write(chat, *map(plain, range(1000, 2000)))
    capture(agent)
    write(chat, *(plain(9999 if number == changed else number) for number in range(1000, 2000)), *extra)
    assert capture(agent).messages == 1 + len(extra)


def test_an_edit_in_the_middle_that_keeps_size_and_time_is_seen(agent, chat):
    write(chat, *map(plain, range(1000, 2000)))
    capture(agent)
    before = chat.stat()
    write(chat, chat.read_bytes().replace(b"1500", b"9999"))
    os.utime(chat, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert capture(agent).messages == 1


def test_a_half_written_line_is_read_once_complete(agent, chat):
    line = lines(plain(2, "X")).replace(b"X", "é".encode())
    cut = line.index(b"\xa9")
    write(chat, plain(1), line[:cut])
    assert capture(agent).warnings == []
    append(chat, line[cut:-1])
    assert capture(agent).messages == 1
    append(chat, b"\n", b"oops\n")
    [warning] = capture(agent).warnings
    assert warning.startswith(f"{chat}:3 ")
    assert texts(agent) == ["message 1", "é"]


def test_a_line_left_half_written_is_reported_once_and_still_read_later(agent, chat):
    write(chat, plain(1), lines(plain(2))[:20])
    os.utime(chat, (0, 0))
    [warning] = capture(agent).warnings
    assert warning.startswith(f"{chat}:2 is not whole JSON")
    assert capture(agent).warnings == []
    append(chat, lines(plain(2))[20:])
    assert capture(agent).messages == 1


def test_a_line_added_between_finding_and_reading_does_not_start_the_file_again(agent, chat, monkeypatch):
    write(chat, b"oops\n")
    read = JsonlReader.read
    with monkeypatch.context() as busy_host:
        busy_host.setattr(JsonlReader, "read", lambda *arguments: append(chat, plain(1)) or read(*arguments))
        assert capture(agent).messages == 1
    assert capture(agent).warnings == []


def test_only_reads_the_named_paths(agent, folder, session, tmp_path):
    files = [session, folder / "new" / "b.jsonl", folder / "c.jsonl", folder / "subagents" / "d.jsonl"]
    for number, file in enumerate(files):
        write(file, claude(number))
    (tmp_path / "link").symlink_to(folder)
    capture(agent, only=[tmp_path / "link" / session.name, folder / "new", files[3], folder / "gone.jsonl", tmp_path])
    assert sorted(texts(agent)) == numbered(0, 1)
    assert capture(agent, only=[]).files == 0
    assert capture(agent).files == 1


def test_odd_things_in_a_folder_do_not_stop_capture(agent, folder, chat):
    (folder / "loop").symlink_to(folder)
    (folder / "dangling.jsonl").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.jsonl")
    write(folder / "._chat.jsonl", b"\0\5\26\7\n")
    write(folder / "EXPORT.JSONL", plain(1))
    result = capture(agent)
    assert (result.messages, result.files, result.warnings) == (1, 1, [])


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read any file")
def test_an_unreadable_file_is_a_standing_problem_until_it_can_be_read(agent, chat):
    write(chat, plain(1))
    chat.chmod(0)
    assert "Permission denied" in capture(agent).warnings[0]
    assert list_sources(agent)[0].problems
    chat.chmod(0o600)
    assert capture(agent).messages == 1
    assert list_sources(agent)[0].problems == ()


def test_a_failed_write_keeps_messages_and_cursor_together(agent, chat, db, monkeypatch):
    monkeypatch.setattr(line_reader, "CHUNK_MESSAGES", 2)
    monkeypatch.setattr(intake, "COMMIT_ROWS", 2)
    write(chat, *map(plain, range(6)))
    add = intake.Log.add

    def add_until_full(log, entry, now, **how):
        if entry.id == "m3":
            raise sqlite3.OperationalError("database or disk is full")
        return add(log, entry, now, **how)

    with monkeypatch.context() as full_disk, pytest.raises(HiloError, match="disk is full"):
        full_disk.setattr(intake.Log, "add", add_until_full)
        capture(agent)
    assert texts(agent) == numbered(0, 1)
    assert capture(agent).messages == 4
    assert texts(agent) == numbered(*range(6))


def test_captures_at_once_store_each_message_once(agent, chat):
    write(chat, *map(plain, range(500)))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: capture(agent), range(4)))
    assert sum(result.messages for result in results) == 500
    assert texts(agent) == numbered(*range(500))
