import pytest

from hilo.rules.about_owner import is_about_owner


@pytest.mark.parametrize(
    "text",
    [
        "Remember that my accountant is called Priya.",
        "My accountant sends the invoices. She wants the export as CSV.",
        "my manager is Dana",
        "Mum's birthday is 4 October",
        "I'm allergic to shellfish",
        "I live in Leeds.",
        "I take my coffee black",
        "I prefer tabs over spaces.",
        "Call me Sam.",
        "Always ask me before deleting files.",
        "Keep your answers short.",
        "In all my projects, use ruff.",
    ],
)
def test_what_is_plainly_about_the_owner(text):
    assert is_about_owner(text)


@pytest.mark.parametrize(
    "text",
    [
        "Always use pnpm in this repo.",
        "Always use yarn here.",
        "Always use pnpm.",
        "The staging database listens on port 5433.",
        "In this repo I prefer tabs.",
        "I prefer `make check` over the scripts.",
        "I moved the fixtures to tests/data.",
        "I run the migrations by hand.",
        "My branch is called retry-queue.",
        "Never push to main without asking me.",
        "You should always run the linter first.",
        "The birthday column is nullable.",
        "I'm vegan, and the API is on port 8080.",
        "部署脚本在根目录。",
        "",
    ],
)
def test_the_rest_stays_with_the_project(text):
    assert not is_about_owner(text)


@pytest.mark.parametrize(("said", "expected"), [("Priya is my accountant.", True), ("Redis is my database.", False)])
def test_a_fact_that_ends_in_my_is_judged_as_one_that_starts_so(said, expected):
    assert is_about_owner(said) is expected
