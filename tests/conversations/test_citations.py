import pytest

from hilo.conversations.citations import cite, parse


@pytest.mark.parametrize("text", [cite(12), " Message:12 ", "message:12 agent:", "message:12 user: Hello."])
def test_a_citation_is_read_as_it_is_copied(text):
    assert parse(text) == 12


@pytest.mark.parametrize("text", ["message.md:12", "message:", "message:12.md", "message:-1", "message:" + "9" * 30])
def test_nothing_else_is_a_citation(text):
    assert parse(text) is None
