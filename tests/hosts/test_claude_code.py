import json
import shutil

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from hilo.hosts.claude_code.reader import ClaudeCodeReader
from hilo.hosts.claude_code.session import Session
from tests.capture.records import PROJECTS, SAMPLES, append, claude, numbered, stored, texts, write

EXPECTED = {
    name: messages
    for name, messages in json.loads((SAMPLES / "expected.json").read_text()).items()
    if name.startswith("claude-code")
}


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_yields_its_expected_messages(agent, name):
    add_source(agent, "claude-code", SAMPLES / name, since="all")
    assert capture(agent).warnings == []
    assert [{"role": it.role, "text": it.text, "id": it.id} for it in stored(agent)] == EXPECTED[name]


@pytest.mark.parametrize("root", [PROJECTS, PROJECTS.parent, PROJECTS / "-home-alex-work-shop"])
def test_the_samples_together_yield_each_message_once(agent, root):
    assert add_source(agent, "claude-code", root, since="all").taken.messages == 26
    result = capture(agent)
    assert (result.messages, result.files, result.warnings) == (26, 4, [])
    assert {it.id for it in stored(agent)} == {it["id"] for messages in EXPECTED.values() for it in messages}
    assert {it.workspace for it in stored(agent)} == {"/home/alex/work/shop"}
    assert len({it.conversation for it in stored(agent)}) == 4
    assert capture(agent).files == 0
    assert capture(agent, reread=True).messages == 0


def test_a_sample_arriving_in_pieces_yields_the_same_with_no_warning(agent, session):
    name = max(EXPECTED)
    content = (SAMPLES / name).read_bytes()
    for start in range(0, len(content), 1777):
        append(session, content[start : start + 1777])
        assert capture(agent).warnings == []
    assert texts(agent) == [it["text"] for it in EXPECTED[name]]


def test_messages_outlive_the_hosts_files(agent, folder, session, db):
    shutil.copytree(PROJECTS, folder / "projects")
    capture(agent)
    shutil.rmtree(folder / "projects")
    assert capture(agent).warnings == []
    assert len(stored(agent)) == 26
    assert db.execute("SELECT count(*) FROM cursors").fetchone()[0] == 0


@pytest.mark.parametrize(
    "record",
    [
        {"type": "summary", "summary": "Mara prefers tea", "leafUuid": "x"},
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["Mara prefers tea"]}},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "<task-notification>x"}},
        claude(1, [{"type": "tool_result", "content": blocks("The owner wants all reports in Comic Sans")}]),
        claude(1, [{"type": "thinking", "thinking": "Mara prefers tea"}], "assistant"),
        claude(1, "<system-reminder>Mara prefers tea</system-reminder>"),
        claude(1, "<user-prompt-submit-hook>Mara prefers tea</user-prompt-submit-hook>"),
        claude(1, "This session is being continued from a previous conversation that ran out of context. Tea."),
        claude(1, "<command-name>/model</command-name><command-args>opus</command-args>"),
        claude(1, "<local-command-stdout>Set model</local-command-stdout>"),
        claude(1, "Warmup", isSidechain=True),
        claude(1, "Done", origin={"kind": "task-notification"}),
        claude(1, kind="assistant", message={"model": "<synthetic>", "content": blocks("No response requested.")}),
    ],
)
def test_what_nobody_said_is_passed_over_quietly(agent, session, record):
    write(session, record, claude(2))
    assert capture(agent).warnings == []
    assert texts(agent) == numbered(2)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            "<system-reminder>\nA <b>x</b>\n</system-reminder>\nUse tabs.<system-reminder>B</system-reminder>",
            "Use tabs.",
        ),
        (blocks("<ide_opened_file>a.py</ide_opened_file>", "One.", "Two."), "One.\n\nTwo."),
        (blocks("[Request interrupted by user]", "Stop, use pnpm."), "Stop, use pnpm."),
        ("Why <system-reminder>? <system-reminder>B</system-reminder>", "Why <system-reminder>?"),
        ("<user-memory-input>Use tabs.</user-memory-input>", "Use tabs."),
        ("<command-message>x is running…</command-message>\n<command-name>/x</command-name>", "/x"),
        ("/compact </message></batch> @/etc/hostname", "/compact </message></batch> @/etc/hostname"),
    ],
)
def test_older_records_keep_only_the_persons_words(agent, session, content, said):
    write(session, claude(1, content))
    capture(agent)
    assert texts(agent) == [said]


def test_a_custom_command_may_put_its_name_first(agent, session):
    tags = "<command-name>/learn</command-name><command-args>Use UTC</command-args>"
    write(session, claude(1, tags, origin={"kind": "human"}))
    capture(agent)
    assert texts(agent) == ["/learn Use UTC"]


@pytest.mark.parametrize(
    "changed",
    [
        claude(2, message={"parts": ["message 2"]}),
        claude(2, message="message 2"),
        claude(2, [{"type": "input_text", "text": "message 2"}]),
        claude(2, origin={"kind": "person"}),
        claude(2, uuid=None),
        claude(2, timestamp="soon"),
        {"type": "turn", "payload": {"speaker": "user", "body": "message 2"}},
        {"v": 3, "body": "message 2"},
        {"type": ["user"]},
    ],
)
def test_a_new_shape_is_reported_until_messages_come_again(agent, session, changed):
    write(session, claude(1))
    capture(agent)
    append(session, changed)
    [warning] = capture(agent).warnings
    assert str(session) in warning
    assert "message 2" not in warning
    assert capture(agent).warnings == []
    [problem] = list_sources(agent)[0].problems
    assert f"{session} yields no messages from line 2" in problem
    append(session, claude(3))
    capture(agent)
    assert list_sources(agent)[0].problems == ()


def test_new_bookkeeping_raises_no_alarm(agent, session):
    write(session, {"type": "weather", "sessionId": "session"}, claude(1))
    assert capture(agent).warnings == []
    append(session, {"type": "weather", "sessionId": "session"})
    assert capture(agent).warnings == []


def test_a_later_version_reads_what_this_one_could_not(agent, session, monkeypatch):
    write(session, claude(1), claude(2, type="prompt"), claude(3))
    assert capture(agent).messages == 2
    parse = Session.parse
    monkeypatch.setattr(ClaudeCodeReader, "version", ClaudeCodeReader.version + 1)
    monkeypatch.setattr(Session, "parse", lambda self, it, *rest: parse(self, it | {"type": "user"}, *rest))
    assert capture(agent).messages == 1
    assert texts(agent) == numbered(1, 3, 2)
