import pytest

from hilo.text.sieve import Sieve


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("My accountant is called Priya", "# People\r\n- 2026-01-02: The ACCOUNTANTS call\n  Príya, weekly."),
        ("会計士は田中", "- 私の会計士は田中さんです。"),
        ("We use C#", "Café: we use c#."),
    ],
)
def test_a_text_with_a_phrase_in_any_spelling_passes_and_most_others_do_not(phrase, text):
    sieve = Sieve(["something else entirely", phrase, "?"])
    assert sieve.may_hold(text)
    assert sum(sieve.may_hold(f"Rex guards yard {number}.") for number in range(100)) < 5
