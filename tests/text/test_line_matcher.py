"""Diffs and merges of notes, however long or repetitive."""

import difflib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.text import lines
from hilo.text.line_matcher import LineMatcher

SOME_LINES = st.lists(st.sampled_from(["", "a", "b", "c", "d", "e"]), max_size=14)
LONG = 9_000


def shared(old, new):
    """How many lines are matched, once the match is shown to be a true one."""
    rebuilt, matched = [], 0
    for tag, start, stop, new_start, new_stop in LineMatcher(None, old, new).get_opcodes():
        rebuilt += old[start:stop] if tag == "equal" else new[new_start:new_stop]
        matched += (stop - start) * (tag == "equal")
    assert rebuilt == new
    return matched


@given(SOME_LINES, SOME_LINES)
def test_short_texts_share_as_many_lines_as_they_can(old, new):
    row = [0] * (len(new) + 1)
    for line in old:
        above, row = row, [0]
        for at, other in enumerate(new):
            row.append(above[at] + 1 if line == other else max(row[at], above[at + 1]))
    assert shared(old, new) == row[-1]


@pytest.mark.parametrize(
    "line",
    [
        lambda at, _: f"- Fact {at}.",
        lambda at, _: f"- Fact {at}." if at % 2 else "",
        lambda at, _: f"- Fact {at % 150}.",
        lambda at, _: "- The same." if at % 2 else "",
        lambda _, chance: f"- Fact {chance.randrange(5)}.",
    ],
)
def test_scattered_edits_to_a_long_note_touch_no_other_lines(line):
    chance = random.Random(1)
    old = [line(at, chance) for at in range(LONG)]
    new = [f"- Edit {at}." if at % 100 == 7 else it for at, it in enumerate(old)]
    del new[3_000:5_500]
    assert shared(old, new) >= sum(not it.startswith("- Edit") for it in new)


def test_one_line_moved_across_repeated_ones_is_one_line():
    assert shared(["moved", *["a", ""] * LONG], [*["a", ""] * LONG, "moved"]) == 2 * LONG


@pytest.mark.parametrize(
    ("old", "new"), [("", "a"), ("a", ""), ("ab", "ac"), ("abcdefghijklmnop", "aXcdefghijklmnp"), ("abc", "abXc")]
)
def test_a_diff_is_in_the_unified_format(old, new):
    expected = "\n".join(difflib.unified_diff(list(old), list(new), "n.md", "n.md", lineterm=""))
    assert lines.unified_diff("n.md", "\n".join(old), "\n".join(new)) == expected


def test_edits_to_a_long_repetitive_note_merge():
    def note(*edited):
        return "".join(f"- Edit {at}.\n" if at in edited else f"- Fact {at % 150}.\n" for at in range(LONG))

    assert lines.merge(note(), note(5, 8_000), note(4_000, 8_990)) == note(5, 4_000, 8_000, 8_990)
