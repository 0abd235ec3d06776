import pytest

from hilo.text.sieve import Sieve, Signatures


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


@pytest.mark.parametrize("phrases", [[], ["?"], ["yard 7"], ["guards"], ["yard 0", "yard 299", "gate 5", "no such"]])
@pytest.mark.parametrize("number", [0, 1, 300])
def test_texts_sifted_together_pass_as_they_do_one_by_one(phrases, number):
    texts = [f"Rex guards yard {n} and gate {n % 9}." for n in range(number)]
    passing = [n for n, text in enumerate(texts) if Sieve(phrases).may_hold(text)]
    assert Signatures(enumerate(texts)).may_hold(phrases) == passing
