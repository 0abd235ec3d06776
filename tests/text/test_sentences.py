"""Where the sentences of a prompt end."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.text.sentences import typed_sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Ask Dr. Okafor, e.g. about approx. 5 mg. ", "Then rest."],
        ["No. ", "Priya owns it."],
        ["go with plan b. ", "we use tabs"],
        ['The banner says "Stop. Go back." ', "Keep it."],
        ['She said "stop." and left.'],
        ["We use uv (replaces pip); it is faster."],
        ["我们用 pnpm。", "不要用 npm。"],
    ],
)
def test_typed_sentences_end_where_a_reader_would_end_them(expected):
    assert typed_sentences("".join(expected)) == expected


def test_a_semicolon_ends_a_sentence_on_request_but_not_in_code():
    assert typed_sentences("run `a; b`; be brief", at_semicolons=True) == ["run `a; b`; ", "be brief"]


@given(st.text('aB. ;"`\n。'))
def test_typed_sentences_add_up_to_the_text(text):
    found = typed_sentences(text)
    assert "".join(found) == text
    assert all(found)
