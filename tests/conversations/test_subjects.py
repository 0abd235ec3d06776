import pytest

from hilo import clock
from hilo.capture.messages import Message
from hilo.conversations.subjects import MAX_CHARS, subject_of


def subject(*said):
    pairs = (it if isinstance(it, tuple) else ("user", it) for it in said)
    return subject_of([Message(seq, "id", "c", role, text, clock.now()) for seq, (role, text) in enumerate(pairs)])


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["Hi! Can you please fix the login redirect?"], "fix the login redirect?"),
        (["hello", "continue", "Add an index to orders."], "Add an index to orders"),
        ([("assistant", "Plan, approved by the owner:\n\n# Plan: Split the ledger\n\nText.")], "Split the ledger"),
        (["```\nTraceback\n```\nWhy does the import fail?"], "Why does the import fail?"),
        (["<context>\nYou are in an app.\n</context>\r\n\r\nRename the cart module."], "Rename the cart module"),
        (["go", ("tool", "$ git commit\n: Cache the tax rates\nok")], "Cache the tax rates"),
        (["thanks"], "thanks"),
        ([("tool", "Edited src/a.py")], "Edited src/a.py"),
        ([], ""),
    ],
)
def test_the_subject_is_the_first_request_that_names_something(said, expected):
    assert subject(*said) == expected


@pytest.mark.parametrize("text", ["修复登录页面" * 100, "some words here " * 5_000, "<a>" * 50_000])
def test_it_fits_a_line(text):
    assert MAX_CHARS // 2 < len(subject(text)) <= MAX_CHARS
