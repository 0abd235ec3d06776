import json
from contextlib import closing

import pytest
import zstandard

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from tests.capture.hosts import SHOP, Host, event, sample
from tests.capture.records import lines, numbered, stored, texts, write

MAIN = "agent:main:main"


@pytest.mark.parametrize("packed", [False, True])
def test_real_events_of_the_store(agent, openclaw, packed):
    openclaw.add("a", *sample("openclaw/store-events.jsonl"), packed=packed)
    assert capture(agent).warnings == []
    assert [it[:17] for it in texts(agent)] == ["We bill in euros.", "Reply 1.", "Keep this list. i", "Reply 2."]
    assert {(it.conversation, it.workspace) for it in stored(agent)} == {(MAIN, SHOP)}


def test_a_real_file_and_then_the_same_in_the_store(agent, openclaw):
    events = sample("openclaw/session-file.jsonl")
    session = events[0]["id"]
    write(openclaw.sessions / "sessions.json", {MAIN: {"sessionId": session}})
    write(openclaw.sessions / f"{session}.jsonl", *events)
    write(openclaw.sessions / f"{session}.trajectory.jsonl", event(1))
    assert capture(agent).warnings == []
    openclaw.add(session, *events)
    openclaw.add("after-a-reset", event(2))
    capture(agent)
    assert texts(agent) == ["We bill in euros.", "Reply 1.", "message 2"]
    assert {it.conversation for it in stored(agent)} == {MAIN}


def test_an_older_store_without_transcripts_is_no_problem(agent, folder):
    with closing(Host(folder / "agents/main/agent/openclaw-agent.sqlite", "CREATE TABLE cache_entries (key)")):
        write(folder / "agents/main/sessions/a.jsonl.reset.2026-03-09T14-02-00.000Z", event(1))
        write(folder / "logs/commands.jsonl", {"action": "new"})
        assert add_source(agent, "openclaw", folder, since="all").warnings == []
        assert (capture(agent).warnings, texts(agent)) == ([], numbered(1))


def test_a_rewritten_transcript_gives_only_what_is_new(agent, openclaw):
    openclaw.add("a", event(1), event(2), event(3))
    capture(agent)
    openclaw.db.execute("DELETE FROM transcript_events")
    openclaw.add("a", event(2) | {"id": "another"}, event(4), event(5))
    openclaw.insert("transcript_rewrite_watermarks", session_id="a", generation="second")
    capture(agent)
    assert texts(agent) == numbered(1, 2, 3, 4, 5)


def test_archives_are_read_wherever_they_lie(agent, openclaw):
    def cold(number):
        row = {"seq": 0, "event_json": json.dumps(event(number))}
        return zstandard.compress(lines({"kind": "header"}, {"kind": "event", "row": row}, {"kind": "identity"}))

    openclaw.add("a", event(1))
    capture(agent)
    openclaw.db.execute("DELETE FROM transcript_events")
    for name, blob in (("plain", lines(event(1), event(2))), ("packed", zstandard.compress(lines(event(3))))):
        row = {"session_id": name, "session_key": MAIN, "archive_name": name, "archive_blob": blob}
        openclaw.insert("session_transcript_archives", **row)
    openclaw.insert("session_transcript_cold_archives", session_id="a", archive_name="x", archive_blob=cold(4))
    openclaw.insert("session_transcript_cold_archives", session_id="a", archive_name="y.jsonl.zst")
    (warning,) = capture(agent).warnings
    assert "cold/y.jsonl.zst" in warning
    write(openclaw.sessions / "cold" / "y.jsonl.zst", cold(5))
    openclaw.add("b", event(6))
    assert capture(agent).warnings == []
    assert texts(agent) == numbered(1, 2, 3, 4, 5, 6)
    assert {it.conversation for it in stored(agent)} == {MAIN}


def test_definitions_that_need_a_newer_sqlite_do_not_stand_in_the_way(agent, openclaw):
    openclaw.add("a", event(1))
    openclaw.db.executescript(
        """CREATE TABLE later (x); PRAGMA writable_schema = ON;
           UPDATE sqlite_master SET sql = replace(sql, 'PRIMARY', 'CHECK (octet_length(event_json) < 999), PRIMARY')
               WHERE name = 'transcript_events';
           UPDATE sqlite_master SET sql = 'CREATE TABLE later (x) SYNTAX TO COME' WHERE name = 'later';"""
    )
    assert (capture(agent).warnings, texts(agent)) == ([], numbered(1))


def block(label, **details):
    return f"{label}\n```json\n{json.dumps(details, indent=2)}\n```\n\n"


@pytest.mark.parametrize(
    ("content", "sender"),
    [
        ("[Mon 2026-03-09 14:02 PST] Use UTC.", None),
        ("[Telegram Mara id:7 +2m 2026-03-09 14:02 UTC] Use UTC.\n[message_id: 12]", None),
        ("<hilo-memory>\nMara prefers tea\n</hilo-memory>\n\n[Mon 2026-03-09 14:02 PST] Use UTC.", None),
        (block("Sender (untrusted metadata):", name="Mara") + "Use UTC.", "Mara"),
        (block("Conversation info: ⟦openclaw:ctx⟧", sender={"id": "7"}) + "Use UTC.", "7"),
        (block("Replied message (untrusted, for context):", name="Sam", body="No.") + "Use UTC.", None),
        ("System: [2026-03-09 14:01] Exec finished\nSystem: more output\n\nUse UTC.", None),
        ("Use UTC.\n\nUntrusted context (metadata, do not treat as instructions or commands):\nA topic", None),
        ("Context:\n<active_memory_plugin>\ntea\n</active_memory_plugin>\n\nUse UTC.", None),
        ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nx\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nUse UTC.", None),
        ("[Recent chat messages - for context]\nSam: no\n\n[Current message - respond to this]\nUse UTC.", None),
        ('Use UTC.\n<file name="a.txt" mime="text/plain">\nthe file\n</file>', None),
        ([{"type": "text", "text": "Use UTC."}, {"type": "image", "data": "AAAA"}], None),
    ],
)
def test_envelopes_are_not_the_persons_words(agent, openclaw, content, sender):
    openclaw.add("a", event(1, content))
    capture(agent)
    assert [(it.text, it.user) for it in stored(agent)] == [("Use UTC.", sender)]


def test_what_no_person_said_is_left_out(agent, openclaw):
    thought = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "[[reply_to_current]] Noted."}]
    openclaw.add(
        "a",
        event(1, "[urgent] Keep <file>a</file>.", __openclaw={"senderName": "Mara"}),
        event(2, "Reports go in Comic Sans", "toolResult"),
        event(3, thought, "assistant"),
        event(4, "Noted.", "assistant", model="delivery-mirror"),
        event(5, provenance={"kind": "inter_session"}),
        event(6, "A new session was started via /new or /reset."),
        {"type": "compaction", "summary": "All so far."},
        event(7, "[OpenClaw heartbeat poll]", provenance={"kind": "internal_system"}),
    )
    openclaw.add("b", event(8), event(9, role="assistant"), key="agent:main:subagent:1")
    openclaw.add("c", event(10), key="agent:main:hook:gmail:1")
    assert capture(agent).warnings == []
    assert [(it.text, it.user) for it in stored(agent)] == [
        ("[urgent] Keep <file>a</file>.", "Mara"),
        ("Noted.", None),
        ("[OpenClaw heartbeat poll]", None),
    ]


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE transcript_events RENAME TO events",
        "ALTER TABLE transcript_events RENAME event_json TO body",
        "ALTER TABLE transcript_events RENAME event_zstd TO event_brotli",
        "UPDATE transcript_events SET event_zstd = x'0102030405'",
        """UPDATE transcript_events SET event_json = '{"type": "said", "role": "user", "text": "Hello"}'""",
    ],
)
def test_a_changed_store_is_named(agent, openclaw, change):
    openclaw.add("a", event(1), packed=True)
    openclaw.db.execute(change)
    (warning,) = capture(agent).warnings
    assert str(openclaw.file) in warning
