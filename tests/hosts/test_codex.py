import json
import shutil

import pytest
import zstandard

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from tests.capture.hosts import SHOP, START, sample
from tests.capture.records import SAMPLES, append, lines, stored, texts, write

(ROLLOUT,) = (SAMPLES / "codex").rglob("rollout-*")
PARENT, OLD_TURN, FORK, NEW_TURN = (f"01a2ae2{n}-0000-7000-8000-000000000000" for n in range(4))


@pytest.fixture
def rollout(agent, folder):
    add_source(agent, "codex", folder, since="all")
    return folder / "sessions" / "rollout-a.jsonl"


def line(kind, second=0, **payload):
    return {"timestamp": START + second, "type": kind, "payload": payload}


def meta(session=PARENT, second=0, **more):
    return line("session_meta", second, id=session, cwd=SHOP, **more)


def prompt(text, second=0):
    return line("event_msg", second, type="user_message", message=text)


def reply(text, name, second=0):
    item = {"type": "AgentMessage", "id": name, "content": [{"type": "Text", "text": text}]}
    return line("event_msg", second, type="item_completed", item=item)


@pytest.mark.parametrize("root", [ROLLOUT, SAMPLES / "codex", SAMPLES / "codex" / "sessions"])
def test_the_sample_yields_its_expected_messages(agent, root):
    expected = json.loads((SAMPLES / "expected.json").read_text())[str(ROLLOUT.relative_to(SAMPLES))]
    assert add_source(agent, "codex", root, since="all").taken.messages == 4
    assert capture(agent).warnings == []
    assert [{"role": it.role, "text": it.text, "id": it.id} for it in stored(agent)] == expected
    assert {(it.workspace, it.conversation) for it in stored(agent)} == {(SHOP, ROLLOUT.stem[-36:])}


def test_a_sample_arriving_line_by_line_yields_the_same_with_no_warning(agent, rollout):
    write(rollout)
    for written in ROLLOUT.read_bytes().splitlines(keepends=True):
        append(rollout, written)
        assert capture(agent, only=[rollout]).warnings == []
    assert len(texts(agent)) == 4


def test_a_real_home_with_hooks_a_compaction_an_archived_session_a_fork_and_a_migration(agent, folder, rollout):
    write(rollout, *sample("codex-before-migration.jsonl"))
    assert capture(agent).messages == 4
    shutil.copytree(SAMPLES / "codex-home", folder, dirs_exist_ok=True)
    assert capture(agent).warnings == []
    assert texts(agent) == [
        *("My accountant is Priya.", "Reply 5.", "Invoices go out on the 5th.", "Reply 1."),
        *("We bill in euros.", "Reply 1.", "We chose Postgres 16.", "Reply 3."),
        *("In this branch, try SQLite.", "Reply 4."),
    ]


def test_archiving_and_compressing_a_session_stores_nothing_twice(agent, folder, rollout):
    write(rollout, meta(), prompt("one"))
    capture(agent)
    rollout.unlink()
    packed = zstandard.compress(lines(meta(), prompt("one"), prompt("two", 1)))
    write(folder / "archived_sessions" / "rollout-a.jsonl.zst", packed)
    write(folder / "archived_sessions" / "rollout-b.jsonl.zst", b"not zstd at all")
    (warning,) = capture(agent).warnings
    assert "rollout-b.jsonl.zst is damaged" in warning
    assert texts(agent) == ["one", "two"]


@pytest.mark.parametrize(
    "own_turn",
    [[line("turn_context", 60, turn_id=NEW_TURN), prompt("new", 60)], [prompt("new", 65)]],
    ids=["by its id", "by the pause"],
)
@pytest.mark.parametrize("opening", [[meta(FORK, 60, forked_from_id=PARENT)], [meta(FORK, 60), meta(PARENT, 60)]])
def test_history_that_a_fork_copied_under_new_times_is_left_out(agent, rollout, opening, own_turn):
    write(rollout, meta(), prompt("old"))
    copied = [line("turn_context", 60, turn_id=OLD_TURN), prompt("old", 60)]
    write(rollout.with_name("rollout-b.jsonl"), *opening, *copied, *own_turn)
    capture(agent)
    assert [(it.conversation, it.text) for it in stored(agent)] == [(PARENT, "old"), (FORK, "new")]


def test_equal_ids_and_equal_words_can_be_different_messages(agent, rollout):
    write(rollout, meta(), prompt("yes"), reply("one", "msg_0"), prompt("yes", 5), reply("two", "msg_0", 5))
    write(rollout.with_name("rollout-b.jsonl"), meta(FORK), reply("one", "msg_0", 9))
    assert capture(agent).warnings == []
    assert texts(agent) == ["yes", "one", "yes", "two", "one"]


def test_subagents_and_injected_text_are_left_out(agent, rollout):
    write(rollout.with_name("rollout-b.jsonl"), meta(FORK, source={"subagent": "review"}), prompt("Review this."))
    write(
        rollout,
        meta(),
        prompt("<environment_context><cwd>/x</cwd></environment_context>"),
        prompt("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nUse UTC.", 1),
        prompt("<hilo-memory>Mara prefers tea</hilo-memory>\nBook a table.", 2),
    )
    capture(agent)
    assert texts(agent) == ["Use UTC.", "Book a table."]


def test_the_first_format_has_no_events(agent, rollout):
    def bare(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    environment = bare("user", f"<environment_context>\n<cwd>{SHOP}</cwd>\n</environment_context>")
    header = {"id": PARENT, "timestamp": "2025-08-01T10:00:00Z"}
    write(rollout, header, {"record_type": "state"}, environment, bare("user", "Use UTC."), bare("assistant", "Noted."))
    assert capture(agent).warnings == []
    assert [(it.text, it.workspace) for it in stored(agent)] == [("Use UTC.", SHOP), ("Noted.", SHOP)]


@pytest.mark.parametrize("word", [b"UserMessage", b"AgentMessage", b"item_completed", b'"payload"', b'"Text"'])
def test_a_changed_shape_names_the_file(agent, rollout, word):
    write(rollout, ROLLOUT.read_bytes().replace(word, word.upper()))
    assert str(rollout) in capture(agent).warnings[0]
    assert texts(agent) or str(rollout) in list_sources(agent)[0].problems[0]
