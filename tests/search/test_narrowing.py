from dataclasses import replace

from hilo.search.narrowing import narrowed
from hilo.search.results import Hit
from hilo.search.searcher import search_texts

PROSE = "The office moved\nin May. Visitors park\nbehind the depot. Lunch\nis at noon."
LONG = Hit("first.md", 1, 60, "Park here.\n" * 60, "", None, 1)


def later(text, **fields):
    hit = replace(Hit("a.md", 11, 11 + text.count("\n"), text, "", None, 1), **fields)
    first, second = narrowed([LONG, hit], {"park": 2, "lunch": 1})
    assert first == LONG
    return second.start_line, second.end_line, second.text


def test_a_later_hit_is_the_sentence_that_matches_best_with_its_own_lines():
    assert later(PROSE) == (12, 13, "Visitors park\nbehind the depot.")


def test_long_code_is_narrowed_to_a_line():
    assert later("```\n" + "drive(car)\n" * 40 + "\n    park(car)\n```") == (53, 53, "    park(car)")


def test_what_stays_whole():
    assert later(PROSE, cosine=0.5)[2] == PROSE
    for text in (f"- {PROSE}", PROSE.replace("\n", " "), "Only its heading\nmatches. Nothing else."):
        assert later(text)[2] == text


def test_a_search_gives_its_first_hits_whole_and_narrows_the_rest():
    texts = [hit.text for hit in search_texts({f"{number}.md": PROSE for number in range(10)}, "depot")]
    assert (texts[1], texts[-1]) == (PROSE, "Visitors park\nbehind the depot.")
