import pytest

from hilo.text.private import without_private


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Add a queue. <private>heron</private>", "Add a queue."),
        ("Add a queue. <private>heron\nand more", "Add a queue."),
        ("a<PRIVATE>heron</Private >b<private why='x'>heron</private>c", "abc"),
        ("a<private>x<private>y</private>heron</private>b", "ab"),
        ("a<private>x<private>y</private>heron", "a"),
        ("a</private>b <privateer> <private-key> ", "a</private>b <privateer> <private-key> "),
    ],
)
def test_what_is_marked_private_goes(text, kept):
    assert without_private(text) == kept


def test_an_unclosed_tag_can_be_left_alone():
    assert without_private("<private>heron</private>Use <private> so.", unclosed_too=False) == "Use <private> so."
