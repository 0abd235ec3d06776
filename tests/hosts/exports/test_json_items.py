import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hilo.hosts.exports import json_items
from hilo.hosts.exports.json_items import ANY, PLAIN, BadJsonError, JsonItems


def items(content, fields=PLAIN):
    return list(JsonItems(io.BytesIO(content), fields))


def test_only_the_fields_asked_for_are_kept():
    content = b'[{"a": [{"b": 1, "c": [2]}, "x"], "d": {"k": {"b": {"e": 3}, "f": 4}}, "g": {"a": []}}, 5]'
    fields = {"a": {"b": PLAIN}, "d": {ANY: {"b": PLAIN}}}
    assert items(content, fields) == [{"a": [{"b": 1}, "x"], "d": {"k": {"b": {}}}}, 5]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "😀", "\\", "\\ud83d", "é", '"', "\n", "a"])), st.integers(1, 15))
def test_half_an_emoji_is_replaced_wherever_a_piece_ends(letters, piece_chars):
    written = json.dumps(["".join(letters)])
    expected = json.loads(written)[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_items, "_PIECE_CHARS", piece_chars)
        assert items(written.encode()) == [expected]


def test_deep_nesting_and_huge_numbers_do_no_harm():
    deep = b"[" * 50_000 + b"]" * 50_000
    assert items(b'[{"x": %s, "a": %s, "n": 1e400, "b": "end"}]' % (deep, deep), {"a": PLAIN, "b": PLAIN}) == [
        {"a": [None], "b": "end"}
    ]


@pytest.mark.parametrize(
    "content",
    [b"", b"[", b'[{"a": 1}, {"a"', b"[1] x", b"<html>", b'["\\ud8', b"[%s]" % (b"1" * 9_000), b"[1e%s]" % (b"9" * 30)],
)
def test_what_is_not_whole_json_is_refused(content):
    with pytest.raises(BadJsonError, match="is cut off or is not valid JSON"):
        items(content)


def test_many_digits_in_a_text_stay():
    assert items(json.dumps(["é" + "0123456789" * 900]).encode()) == ["é" + "0123456789" * 900]


def test_the_limits_are_for_each_item(monkeypatch):
    monkeypatch.setattr(json_items, "MAX_ITEM_BYTES", 1_000_000)
    monkeypatch.setattr(json_items, "MAX_ITEM_VALUES", 10)
    assert len(items(json.dumps(["a" * 200_000] * 20).encode())) == 20
    with pytest.raises(BadJsonError, match="limit of 1 MB for one conversation, at number 2"):
        items(json.dumps(["a", "a" * 2_000_000]).encode())
    with pytest.raises(BadJsonError, match="limit of 10 values"):
        items(json.dumps([{"a": [0] * 10}]).encode(), {"a": PLAIN})
