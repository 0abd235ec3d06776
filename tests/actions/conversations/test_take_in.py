import os

import pytest

from hilo.actions.conversations.sources import add_source
from hilo.actions.conversations.take_in import take_in
from hilo.capture import intake
from hilo.capture.intake import rounds
from hilo.capture.readers import lines
from hilo.conversations import index
from hilo.home import database
from tests.capture.records import claude, numbered, texts, write


@pytest.fixture
def folder(agent, tmp_path, monkeypatch):
    """A Claude Code source in which each transcript is a round of its own."""
    monkeypatch.setattr(rounds, "ROUND_BYTES", 1)
    (made := tmp_path.resolve() / "transcripts").mkdir()
    add_source(agent, "claude-code", made, since="all")
    return made


def write_on(day, file, *records):
    write(file, *records)
    os.utime(file, (day * 86_400,) * 2)


def is_indexed(agent):
    with database.connect(agent.home) as db:
        return index.using(agent, lambda opened: index.is_current(opened, db, agent))


def test_the_newest_transcripts_are_stored_and_indexed_first(agent, folder):
    for day in (2, 3, 1):
        write_on(day, folder / f"{day}.jsonl", claude(day, sessionId=f"s{day}"))
    seen = []
    result = take_in(agent, progress=lambda *_: seen.append((texts(agent), is_indexed(agent))))
    assert seen == [(numbered(3), True), (numbered(3, 2), True), (numbered(3, 2, 1), True)]
    assert (result.messages, result.files) == (3, 3)


def test_progress_counts_megabytes_within_one_long_transcript(agent, folder, monkeypatch):
    monkeypatch.setattr(intake, "COMMIT_ROWS", 1)
    monkeypatch.setattr(lines, "CHUNK_MESSAGES", 1)
    write(folder / "long.jsonl", *(claude(number, padding="x" * 999_000) for number in range(3)))
    seen = []
    take_in(agent, progress=lambda *report: seen.append(report))
    assert seen == sorted(seen)
    assert set(seen) == {(1, 3), (2, 3), (3, 3)}


def test_an_interrupted_import_goes_on_where_it_stopped(agent, folder):
    def interrupt(done, total):
        raise KeyboardInterrupt

    for day in (1, 2, 3):
        write_on(day, folder / f"{day}.jsonl", claude(day, sessionId=f"s{day}"))
    with pytest.raises(KeyboardInterrupt):
        take_in(agent, progress=interrupt)
    assert take_in(agent).files == 2
    assert texts(agent) == numbered(3, 2, 1)
    assert is_indexed(agent)
