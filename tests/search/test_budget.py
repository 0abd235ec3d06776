import pytest

from hilo.search.budget import DEFAULT_CHARS, MOST_BY_DEFAULT


@pytest.mark.parametrize(("words", "hits"), [(1, MOST_BY_DEFAULT), (30, DEFAULT_CHARS // 205), (85, 10)])
def test_the_default_fills_the_budget_and_a_limit_counts_hits(keywords, words, hits):
    search = keywords({"drinks.md": ("- tea" + " milk" * words + "\n") * 60})
    assert [len(search("tea", limit=limit)) for limit in (None, 10, 50)] == [hits, 10, 50]
