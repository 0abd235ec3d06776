import pytest

from hilo.conversations.passages import LEAST_CHARS, MOST_CHARS, spans

PARAGRAPH = "A sentence of some length stands here. " * 6


@pytest.mark.parametrize(
    "text",
    ["", " \n", "short", "x" * 5_000, "word " * 2_000, "句子。" * 900, "line\r\n" * 500, f"a{' ' * 5_000}b"],
    ids=lambda it: ascii(it[:6]),
)
def test_passages_are_bounded_and_lose_nothing(text):
    pieces = [text[start:stop] for start, stop in spans(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(len(it) <= MOST_CHARS + LEAST_CHARS for it in pieces)


def test_a_heading_stays_with_its_paragraph():
    text = f"## First\n\n{PARAGRAPH}\n\n## Second\n\n{PARAGRAPH}"
    assert [text[start:stop][:9] for start, stop in spans(text)] == ["## First\n", "## Second"]
