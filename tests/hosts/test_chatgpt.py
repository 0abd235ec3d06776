from datetime import UTC, timedelta

import pytest

from hilo.hosts.chatgpt.reader import ChatGptReader
from tests.support.exports import START, chatgpt, chatgpt_node, save_zip, turns


@pytest.fixture
def kept(tmp_path):
    def read(record):
        chunks = ChatGptReader(UTC).read(str(save_zip(tmp_path / "export.zip", record)), None)
        return [it for chunk in chunks for it in chunk.utterances if not (it.is_withdrawn or it.is_restored)]

    return read


def texts(said):
    return [it.text for it in said]


def with_a_retry():
    record = chatgpt("c", turns("Which port?", "Use 8080."))
    record["mapping"] |= chatgpt_node("retry", "m0", "assistant", "Use 9090.", START + timedelta(hours=1))
    return record


def test_only_speech_is_kept_with_its_time(kept):
    said = turns("Which port?", "Use 8080.", "Thanks")
    assert [(it.id, it.role, it.text, it.at) for it in kept(chatgpt("c", said))] == said


def test_the_branch_on_the_screen_is_kept_even_if_another_is_newer(kept):
    assert texts(kept(with_a_retry())) == ["Which port?", "Use 8080."]


@pytest.mark.parametrize("current", [None, "deleted"])
def test_without_a_current_node_the_newest_branch_is_kept(kept, current):
    assert texts(kept(with_a_retry() | {"current_node": current})) == ["Which port?", "Use 9090."]


def test_links_in_a_circle_end(kept):
    record = chatgpt("c", turns("Which port?", "Use 8080."))
    record["mapping"]["root"]["parent"] = "m0"
    assert texts(kept(record)) == ["Which port?", "Use 8080."]


def test_a_missing_or_early_time_keeps_the_order(kept):
    record = chatgpt("c", turns("One", "Two", "Three", "Four"))
    record["mapping"]["m0"]["message"]["create_time"] = None
    record["mapping"]["m2"]["message"]["create_time"] = None
    record["mapping"]["m3"]["message"]["create_time"] = START.timestamp() - 5
    assert [(it.at - START).seconds for it in kept(record)] == [0, 60, 60, 60]


def test_what_was_spoken_or_typed_beside_a_picture_is_kept(kept):
    parts = [
        {"content_type": "image_asset_pointer", "asset_pointer": "file-service://NOISE"},
        {"content_type": "audio_transcription", "text": "What bird is this?"},
        "It was in the garden.",
    ]
    record = chatgpt("c", turns("x"))
    record["mapping"]["m0"]["message"]["content"] = {"content_type": "multimodal_text", "parts": parts}
    assert texts(kept(record)) == ["What bird is this?\n\nIt was in the garden."]


@pytest.mark.parametrize(
    "change",
    [
        {"channel": "commentary"},
        {"metadata": {"is_thinking_preamble_message": True}},
        {"content": {"content_type": "code", "text": "print(1)"}},
        {"content": {"content_type": "reasoning_recap", "content": "Thought for 4s"}},
        {"content": {"content_type": "text", "parts": [None, ""]}},
        {"author": {"role": ["assistant"]}},
    ],
)
def test_other_kinds_of_reply_are_left_out(kept, change):
    record = chatgpt("c", turns("Hello", "NOISE"))
    record["mapping"]["m1"]["message"] |= change
    assert texts(kept(record)) == ["Hello"]


def test_citations_go_and_names_and_links_stay(kept):
    reply = (
        'Try \ue200entity\ue202["city","Porto","Portugal"]\ue201 in May. \ue200cite\ue202turn0search1\ue201 See'
        " \ue200url\ue202the timetable\ue202https://example.com/t\ue201【4†source】. 【注意】\ue203Book early.\ue204"
    )
    expected = "Try Porto in May. See [the timetable](https://example.com/t). 【注意】Book early."
    assert kept(chatgpt("c", turns("Where?", reply)))[1].text == expected
