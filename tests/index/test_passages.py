from datetime import date
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hilo.index.passages import MAX_CHARS, gist, passages


def shape(text, path="note.md"):
    return [(passage.start_line, passage.end_line, passage.heading) for passage in passages(path, text)]


def test_each_block_is_a_passage_under_its_headings():
    text = (
        "# Shop\n\nIt sells tea.\nAnd cups.\n\n## Café\n\n- one\n- two\n  wrapped\n\n```sh\n# no heading\n\nmake\n```\n"
    )
    inner = "Shop > Café"
    assert shape(text) == [(3, 4, "Shop"), (8, 8, inner), (9, 10, inner), (12, 16, inner)]


def test_a_heading_ends_those_of_its_level_and_below():
    assert shape("A\n===\n### B\nb\n## C ##\nc\n# D\nd") == [(4, 4, "A > B"), (6, 6, "A > C"), (8, 8, "D")]


@pytest.mark.parametrize("indent", ["  ", "\t"])
def test_a_long_item_is_split_into_sub_items_that_name_their_parent(indent):
    assert shape(f"- Priya\n{indent}- likes tea\n") == [(1, 2, "")]
    long = "- 2026-03-09: Priya\n" + f"{indent}- {'likes tea ' * 12}\n" * 3
    assert shape(long) == [(1, 1, ""), (2, 2, "Priya"), (3, 3, "Priya"), (4, 4, "Priya")]
    assert {passage.date for passage in passages("a.md", long)} == {date(2026, 3, 9)}


def test_a_table_row_stands_under_the_header():
    assert shape("# Hosts\n| name | port |\n|---|---|\n| a | 1 |\n| b | 2 |\n") == [
        (4, 4, "Hosts > name | port"),
        (5, 5, "Hosts > name | port"),
    ]


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_a_long_paragraph_is_split_between_sentences(separator):
    sentences = [f"Sentence {number} says e.g. something of middling length about v1.2." for number in range(40)]
    found = passages("a.md", separator.join(sentences))
    assert len(found) > 4
    assert all(passage.text.startswith("Sentence") and passage.text.endswith("v1.2.") for passage in found)
    assert separator.join(passage.text for passage in found) == separator.join(sentences)
    assert found[-1].end_line == (40 if separator == "\n" else 1)


@pytest.mark.parametrize(
    "written", ["2026-03-09:", "[2026-03-09]", "**2026/3/9**", "9 March 2026 -", "Mon, Mar 9th, 2026:", "09.03.2026"]
)
def test_a_leading_date_is_the_date_and_is_not_embedded(written):
    (passage,) = passages("daily/2020-01-01.md", f"- {written} Priya is in.")
    assert (passage.date, gist(passage.text)) == (date(2026, 3, 9), "Priya is in.")


def test_otherwise_the_date_comes_from_heading_file_name_or_front_matter():
    text = "- due on 2030-01-01\n## 2 March 2026\n- b\n## Later\n- 2026-13-45: c\n"
    assert [passage.date.day for passage in passages("daily/2026-03-01.md", text)] == [1, 2, 1]
    assert passages("a.md", "---\ndate: 2026-03-04\n---\nx")[-1].date == date(2026, 3, 4)
    assert passages("a.md", "x")[0].date is None


def test_templates_and_comments_are_no_passages():
    assert shape("# Memory\n\n<!-- The contents\npage -->\n", "MEMORY.md") == []
    assert shape("<!-- hidden --> but this shows\n") == [(1, 1, "")]


def test_signposts_are_marked():
    page = passages("MEMORY.md", "# Memory\n- [Shop](shop.md): tea\n- Docs are [here](https://example.test)\n- A fact")
    assert [passage.signpost for passage in page] == [True, False, False]
    assert [(each.text, each.signpost) for each in passages("a.md", "# Call Mara")] == [("# Call Mara", True)]


@pytest.mark.parametrize(
    "text", ["x" * 200_000, "> " * 5_000 + "x", "[" * 50_000 + "x", "- " * 5_000 + "x", "字" * 9_000]
)
def test_monstrous_blocks_give_bounded_passages(text):
    found = passages("a.md", text)
    assert found
    assert all(len(passage.text) <= MAX_CHARS for passage in found)


FRAGMENTS = [
    "- ",
    "1. ",
    "> ",
    "# ",
    "```",
    "---",
    "===",
    "|",
    "|-|-|",
    "\t",
    "  ",
    "\n",
    "\n",
    "\n\n",
    "<div>",
    "[a]: ",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*FRAGMENTS, "é", "k: v", "WORD", "WORD", "WORD", "long text. " * 30]), max_size=25))
def test_no_word_is_lost_and_every_passage_is_on_its_lines(fragments):
    text = "".join(f"w{number}w" if each == "WORD" else each for number, each in enumerate(fragments))
    found, lines = passages("a.md", text), text.split("\n")
    for passage in found:
        assert passage.text in "\n".join(lines[passage.start_line - 1 : passage.end_line])
    kept = " ".join(f"{passage.heading} {passage.text}" for passage in found)
    assert all(f"w{number}w" in kept for number, each in enumerate(fragments) if each == "WORD")


OPENINGS = st.sampled_from(["- ", "* ", "- a", "# ", "## ", "####### ", "\n- "])
WORDS = st.sampled_from(["2026-03-09: ", "**b** ", "[a](b.md)", "[x] ", "[a]: b", "1. ", "é ", "|", "<!-- c -->", "\t"])


@settings(max_examples=150)
@given(st.lists(st.tuples(OPENINGS, WORDS, WORDS).map("".join), max_size=3), st.sampled_from(["a.md", "MEMORY.md"]))
def test_a_plain_outline_is_read_as_the_parser_would_read_it(lines, path):
    with mock.patch("hilo.index.passages.outline", return_value=None):
        parsed = passages(path, "\n".join(lines))
    assert passages(path, "\n".join(lines)) == parsed
