"""Taking a change out of a note that has been edited since. In these texts a slash ends a line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.text.revert import take_back


def taken_back(before, after, current, end="\n"):
    result = take_back(*(text and text.replace("/", end) for text in (before, after, current)))
    return result.text and result.text.replace(end, "/"), result.clashes


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "mine",
    ["  - Mine./", "\t- Mine./", " * Mine./", "  1. Mine./    - Too./", "  and mine./", "and mine./", "/  Mine./"],
)
def test_a_line_that_later_ones_hang_on_stays_and_is_named(mine, end):
    text, clashes = taken_back("- Old./", "- Old./- Van./- Shop./", f"- Old./- Van./{mine}- Shop./", end)
    assert text == f"- Old./- Van./{mine}"
    assert clashes == ["has had text added under the line '- Van.' since"]


@pytest.mark.parametrize(
    ("before", "after", "current", "expected"),
    [
        ("- Old./", "- Old.//## New//- Van./", "- Old.//## New//- Van./- Mine./", "- Old.//## New//- Mine./"),
        ("- Old./", "- Old./## New/- Van./", "- Old./## New/- Van./### Sub/- Mine./", "- Old./## New/### Sub/- Mine./"),
        ("- Old./", "- Old./## New/- Van./", "- Old./## New/- Van./## Own/- Mine./", "- Old./## Own/- Mine./"),
        ("- Old./", "- Old.//New/---/- Van./", "- Old.//New/---/- Van./- Mine./", "- Old.//New/---/- Mine./"),
        ("# A/- Old./", "# A/## New/- Van./", "# A/## New/- Van./- Mine./", "# A/- Old./## New/- Mine./"),
        ("## Cars/- Old./", "## Vans/- Old./", "## Vans/- Old./- Mine./", "## Cars/- Old./- Mine./"),
        ("", "|a|b|/|-|-|/|1|2|/", "|a|b|/|-|-|/|1|2|/|3|4|/", "|a|b|/|-|-|/|3|4|/"),
        ("", "```/# one/```/", "```/# one/mine/```/", "```/mine/```/"),
        (None, "---/id: 1/---/Van./", "---/id: 1/---/Van.//Mine./", "---/id: 1/---//Mine./"),
        ("- Old./", "- Old./- Van./", "- Old./  - Mine./- Van./", "- Old./  - Mine./"),
        ("- Old./- Gone./", "- Old./", "- Old./  - Mine./  too/", "- Old./  - Mine./  too/- Gone./"),
        ("- Old./  - Gone./", "- Old./", "- Old./- Mine./", "- Old./  - Gone./- Mine./"),
        ("- Old./## Gone/- Too./", "- Old./", "- Old./- Mine./", "- Old./- Mine./## Gone/- Too./"),
        (
            "- A blue van/  - Old./",
            "- A red van/  - Old./",
            "- A red van/  - Old./  - Mine./",
            "- A blue van/  - Old./  - Mine./",
        ),
    ],
)
def test_later_lines_keep_their_place_without_a_conflict(before, after, current, expected):
    assert taken_back(before, after, current) == (expected, [])


@pytest.mark.parametrize(
    ("before", "after", "current", "expected"),
    [
        ("# A/", "# A/- One./- Two./- Three./", "# A/- One./- Too./- Three./", "# A/- Too./"),
        ("Old./", "Old.//One.//Two.//Three./", "Old.//One.//Too.//Three./", "Old.//Too./"),
        ("# A/", "# A/- One/  more./- Two./", "# A/- Won/  more./- Two./", "# A/- Won/  more./"),
        ("Van 1/Port 1/Shop 1/", "Van 2/Port 2/Shop 2/", "Van 2/Port 3/Shop 2/", "Van 1/Port 3/Shop 1/"),
        ("Van 1/Port 1/Shop 1/", "Port 2/", "Port 3/", "Van 1/Port 3/Shop 1/"),
        ("车是蓝色的/", "车是红色的/店在三楼/", "车是绿色的/店在三楼/", "车是绿色的/"),
        ("- Rex barks./", "- The van is red./", "- The van is green./", "- Rex barks./- The van is green./"),
    ],
)
def test_an_edited_line_stays_and_the_rest_goes_back(before, after, current, expected):
    text, (clash,) = taken_back(before, after, current)
    assert text == expected and clash.endswith("edited since")


@given(st.lists(st.tuples(st.sampled_from(["always", "removed", "added", "later"]), st.integers(0, 3)), max_size=10))
def test_no_later_or_removed_line_is_lost_and_none_is_doubled(kinds):
    def note(*present):
        starts = ["## ", "- ", "  - ", "  "]
        return [starts[shape] + chr(97 + n) * 3 for n, (kind, shape) in enumerate(kinds) if kind in present]

    texts = (note("always", "removed"), note("always", "added"), note("always", "added", "later"))
    result = take_back(*("".join(f"{line}\n" for line in it) for it in texts)).text.splitlines()
    assert len(set(result)) == len(result)
    assert [line for line in result if line in note("always", "later")] == note("always", "later")
    assert {line for line in note("removed") if line[0] != "#"} <= set(result)
