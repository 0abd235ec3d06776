import json
from contextlib import closing

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from tests.capture.hosts import SHOP, START, Hermes, sample
from tests.capture.records import stored, texts

TOGETHER = 1e-6


@pytest.mark.parametrize("step", [1, 100])
def test_real_rows_with_a_hook_and_both_kinds_of_compaction(agent, hermes, step):
    for row in sample("hermes/sessions.jsonl"):
        hermes.insert("sessions", **row)
    for row in sample("hermes/messages.jsonl"):
        hermes.insert("messages", **row)
        copying = row["id"] in (*range(15, 20), *range(35, 40))  # one transaction each
        if row["id"] % step == 0 and not copying:
            capture(agent)
    assert capture(agent).warnings == []
    assert [it.text for it in stored(agent) if it.role == "user"] == [
        "We bill in euros.",
        *(f"Fact 1-{number}." for number in range(6)),
        "After 1.",
        *(f"Fact 0-{number}." for number in range(6)),
        "After 0.",
    ]
    assert len(stored(agent)) == 30
    assert len({it.conversation for it in stored(agent)}) == 3
    assert {it.workspace for it in stored(agent)} == {SHOP}
    assert capture(agent, reread=True).messages == 0


def test_a_copy_with_its_old_time_is_left_out_and_words_said_again_are_kept(agent, hermes):
    hermes.say("yes")
    first = hermes.time
    hermes.say("yes")
    capture(agent)
    hermes.say("yes", timestamp=first)
    hermes.say("yes")
    capture(agent)
    assert texts(agent) == ["yes"] * 3


def test_a_retry_rewrites_the_session(agent, hermes):
    for text in ("one", "yes", "yes", "two"):
        hermes.say(text)
    capture(agent)
    hermes.db.execute("DELETE FROM messages")
    for text in ("one", "yes", "yes"):
        hermes.say(text, after=TOGETHER)
    hermes.say("three")
    hermes.say("yes")
    capture(agent)
    assert texts(agent) == ["one", "yes", "yes", "two", "three", "yes"]


def test_a_branch_is_its_own_conversation_and_a_subagent_is_left_out(agent, hermes):
    parent = hermes.session
    hermes.say("go on")
    hermes.begin("branch", parent_session_id=parent, user_id="mara", model_config='{"_branched_from": "x"}')
    hermes.say("go on", after=0.01)
    hermes.say("go on")
    hermes.begin("helper", parent_session_id=parent, source="subagent")
    hermes.say("Audit the invoices.")
    capture(agent)
    assert [(it.conversation, it.user) for it in stored(agent)] == [(parent, None), ("branch", "mara")]


def items(**phases):
    return json.dumps([{"phase": it, "content": [{"type": "output_text", "text": phases[it]}]} for it in phases])


@pytest.mark.parametrize(
    ("content", "columns", "words"),
    [
        ("Hello", {"api_content": "Hello\n\nMara prefers tea"}, "Hello"),
        ("Hello\n\n<hilo-memory>Mara prefers tea</hilo-memory>", {}, "Hello"),
        ('\0json:[{"type": "text", "text": "Our logo"}, {"type": "image_url", "image_url": {}}]', {}, "Our logo"),
        ("", {"role": "assistant", "codex_message_items": items(commentary="Hm.", final_answer="Done.")}, "Done."),
        ("<think>Hm.</think>Done.", {"role": "assistant"}, "Done."),
        (None, {"role": "assistant"}, None),
        ("Reports go in Comic Sans", {"role": "tool"}, None),
        ("Someone else's remark", {"observed": 1}, None),
        ("[CONTEXT SUMMARY]: all so far", {"role": "assistant"}, None),
        ("[CONTEXT COMPACTION] so far\n--- END OF CONTEXT SUMMARY ---\n\nUse UTC.", {}, "Use UTC."),
        ("[PRIOR CONTEXT]\nUse UTC.\n\n[END OF PRIOR CONTEXT]\n\n[CONTEXT COMPACTION] so far", {}, "Use UTC."),
        ("[IMPORTANT: Background process 7 ended]", {}, None),
        ('[System note: a new session]\n\n[Replying to: "a [b] c"]\n\nUse UTC.', {}, "Use UTC."),
        ("See @a.txt\n\n--- Attached Context ---\n\nthe file", {}, "See @a.txt"),
        ('[IMPORTANT: The user has invoked the "learn" skill]\nbody\nUser instruction: Use UTC', {}, "/learn Use UTC"),
        ("[urgent] Use UTC.", {}, "[urgent] Use UTC."),
    ],
)
def test_only_what_was_said_is_captured(agent, hermes, content, columns, words):
    hermes.say(content, **columns)
    assert capture(agent).warnings == []
    assert texts(agent) == ([words] if words else [])


def test_columns_come_and_go(agent, hermes):
    for table, column in (("messages", "codex_message_items"), ("messages", "observed"), ("sessions", "cwd")):
        hermes.db.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
    hermes.db.execute("ALTER TABLE messages ADD COLUMN mood")
    hermes.say("one")
    assert (capture(agent).warnings, texts(agent)) == ([], ["one"])


def test_a_row_that_cannot_be_read_is_a_problem_until_messages_come_again(agent, hermes):
    hermes.say("one", role="person")
    hermes.say("\0json:{")
    first, second = capture(agent).warnings
    assert f"{hermes.file}, message 1," in first
    assert list_sources(agent)[0].problems == (second,)
    hermes.say("three")
    assert capture(agent).messages == 1
    assert list_sources(agent)[0].problems == ()


def test_profiles_are_read_and_backups_are_not(agent, hermes, folder):
    for name in ("profiles/coder", "state-snapshots/old"):
        with closing(Hermes(folder / name)) as other:
            other.say(name)
    hermes.say("main")
    capture(agent)
    assert texts(agent) == ["profiles/coder", "main"]


def test_a_replaced_database_is_read_from_its_start(agent, folder):
    add_source(agent, "hermes", folder, since="all")
    for number, text in enumerate(("old", "new")):
        (folder / "state.db").unlink(missing_ok=True)
        with closing(Hermes(folder)) as host:
            host.say(text, timestamp=START + number)
        capture(agent)
    assert texts(agent) == ["old", "new"]
