from datetime import UTC, timedelta

import pytest

from hilo.hosts.claude_ai.reader import ClaudeAiReader
from tests.support.exports import CLAUDE_ROOT, START, Turn, claude_ai, claude_message, save_zip, turns

LATER = START + timedelta(hours=1)


@pytest.fixture
def kept(tmp_path):
    def read(record):
        chunks = ClaudeAiReader(UTC).read(str(save_zip(tmp_path / "export.zip", record)), None)
        return [it for chunk in chunks for it in chunk.utterances if not (it.is_withdrawn or it.is_restored)]

    return read


def texts(said):
    return [it.text for it in said]


def test_only_speech_is_kept_with_its_time(kept):
    said = turns("Which port?", "Use 8080.", "Thanks")
    assert [(it.id, it.role, it.text, it.at) for it in kept(claude_ai("c", said))] == said


def test_the_branch_with_the_newest_message_is_kept_wherever_it_is_listed(kept):
    record = claude_ai("c", turns("Which port?", "Use 8080.", "Thanks"))
    record["chat_messages"].insert(1, claude_message(Turn("retry", "assistant", "Use 9090.", LATER), "m0"))
    assert texts(kept(record)) == ["Which port?", "Use 9090."]


def test_an_edit_of_the_first_prompt_replaces_all_that_followed_it(kept):
    record = claude_ai("c", turns("Which port?", "Use 8080."))
    record["chat_messages"].append(claude_message(Turn("edit", "user", "Which host?", LATER), CLAUDE_ROOT))
    assert texts(kept(record)) == ["Which host?"]


@pytest.mark.parametrize("link", ["absent", None, CLAUDE_ROOT, "not-in-the-export"])
def test_without_links_the_order_of_the_list_holds(kept, link):
    record = claude_ai("c", turns("One", "Two", "Three"))
    for message in record["chat_messages"]:
        del message["parent_message_uuid"]
        message |= {} if link == "absent" else {"parent_message_uuid": link}
    assert texts(kept(record)) == ["One", "Two", "Three"]


def test_the_flat_text_serves_only_where_there_are_no_blocks(kept):
    record = claude_ai("c", turns("x", "x", "x", "x"))
    first, second, third, fourth = record["chat_messages"]
    placeholder = "```\nThis block is not supported on your current device yet.\n```\n"
    del first["content"]
    first["text"] = "Which port?"
    second |= {"content": [], "text": f"<antThinking>NOISE</antThinking>Looking.\n{placeholder}\nUse 8080."}
    third["content"].pop()
    fourth["content"].pop()
    assert texts(kept(record)) == ["Which port?", "Looking.\nUse 8080."]
