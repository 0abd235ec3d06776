"""What holds for every host's database, shown on Hermes's."""

import threading
from contextlib import closing

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from hilo.capture.readers import host_database, reader_for, rows
from hilo.capture.readers.host_database import HostDatabase
from tests.capture.hosts import Host, event
from tests.capture.records import numbered, texts


def test_growth_that_is_only_in_the_log_is_noticed(agent, hermes, openclaw):
    capture(agent)
    before = hermes.file.read_bytes()
    hermes.say("message 1")
    openclaw.add("a", event(2))
    assert capture(agent, only=[hermes.log]).messages == 1
    assert capture(agent, only=[openclaw.log]).messages == 1
    assert hermes.file.read_bytes() == before


def test_the_events_that_reading_raises_lead_to_no_more_reading(agent, hermes, folder):
    hermes.say("one")
    assert capture(agent).files == 1
    hermes.log.chmod(hermes.log.stat().st_mode)
    assert capture(agent, only=[folder, *folder.iterdir()]).files == 0


def test_a_database_at_rest_is_left_exactly_as_it_was(agent, hermes, folder):
    hermes.say("one")
    hermes.close()
    before = (folder.stat().st_mtime_ns, hermes.file.stat().st_ctime_ns)
    assert capture(agent).messages == 1
    assert list(folder.iterdir()) == [hermes.file]
    assert (folder.stat().st_mtime_ns, hermes.file.stat().st_ctime_ns) == before


def test_a_database_that_wakes_up_is_not_read_as_it_was(hermes):
    hermes.close()
    with closing(HostDatabase(str(hermes.file))) as db:
        assert db.rows("SELECT id FROM messages") == []
        with closing(Host(hermes.file, "INSERT INTO messages (id) VALUES (1)")):
            assert db.rows("SELECT id FROM messages") == [{"id": 1}]


def test_the_host_writes_and_checkpoints_in_the_middle_of_a_reading(agent, hermes, monkeypatch):
    monkeypatch.setattr(rows, "CHUNK_MESSAGES", 1)
    hermes.say("message 1")
    reading = reader_for("hermes", agent.settings.zone).read(str(hermes.file), None)
    first = next(reading)
    hermes.say("message 2")
    assert hermes.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
    assert [it.text for chunk in (first, *reading) for it in chunk.utterances] == numbered(1, 2)


def test_capture_beside_a_busy_host_loses_nothing(agent, hermes):
    writer = threading.Thread(target=lambda: [hermes.say(text) for text in numbered(*range(600))])
    writer.start()
    while writer.is_alive():
        assert capture(agent, only=[hermes.log]).warnings == []
    capture(agent)
    assert texts(agent) == numbered(*range(600))


def test_an_open_transaction_is_not_seen_and_a_lock_is_waited_out(agent, hermes, monkeypatch):
    monkeypatch.setattr(host_database, "_BUSY_SECONDS", 0)
    hermes.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    hermes.say("one")
    assert "is locked by its host" in capture(agent).warnings[0]
    hermes.db.execute("COMMIT")
    assert capture(agent).messages == 1
    assert list_sources(agent)[0].problems == ()


@pytest.mark.parametrize("change", ["RENAME TO turns", "RENAME content TO body"])
def test_a_changed_schema_names_the_file(agent, hermes, change):
    hermes.db.execute(f"ALTER TABLE messages {change}")
    (warning,) = capture(agent).warnings
    assert warning.startswith(f"{hermes.file} has a schema that this Hilo does not know")
    assert capture(agent, only=[hermes.log]).files == 0
    assert list_sources(agent)[0].problems == (warning,)


def test_a_file_that_is_no_database_is_named(agent, folder):
    file = folder / "what? 100%.db"
    file.write_text("Not a database.\n" * 100)
    (warning,) = add_source(agent, "hermes", file).warnings
    assert warning.startswith(f"Cannot read {file}: file is not a database.")
