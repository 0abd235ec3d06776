import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.rules.grammar import Kind
from hilo.rules.replacement import announces_change, replaces
from hilo.rules.statements import Statement, statements
from hilo.text.lines import printable

KEPT = {
    Kind.DECISION: [
        "ok let's go with Postgres, sqlite can't handle the writes",
        "We decided against Kubernetes. Too much overhead for three people.",
    ],
    Kind.PREFERENCE: [
        "never force push to main",
        "I'd rather have small PRs than one big one",
        "Could you please stop adding footers to commits?",
        "whenever you touch the schema, regenerate the types",
        "Always use pnpm in this repo.",
        "In this project, use uv.",
        "Use pnpm, never npm.",
        "Don't run migrations without asking me.",
        "PRs must have two approvals",
    ],
    Kind.FACT: [
        "btw my daughter’s birthday is June 12",
        "im allergic to shellfish",
        "Invoices go out on the 5th.",
        "The staging database listens on port 5433.",
        "This repo uses black.",
        "Dr. Okafor is my dentist",
        "My accountant is Priya. She works on Mondays.",
    ],
    Kind.LESSON: ["turns out CI runs in UTC, hence the flaky test"],
    Kind.REQUEST: ["can you remember that I take my coffee black?", "Save this for later: locker 214"],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in KEPT.items() for text in texts])
def test_lasting_statements_are_kept_word_for_word(kind, text):
    assert statements(text) == [Statement(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "do we use pnpm here",
        "Do you remember my dentist's name?",
        "Create a cron job that runs every night",
        "don't commit yet",
        "In this branch, try SQLite instead.",
        "thanks, that worked",
        "the build is failing again",
        "the function returns null when the list is empty",
        "maybe we should always use redis",
        "If we were bigger we'd use Kafka",
        "the docs say you should always call close()",
        "Do this:\n\n# Plan\n\nAlways cache the totals.\n\n- The worker runs on port 9000.",
        "[worker-1] Queue is at 40 items",
        "The export fails. The limit is 500 rows in Safari.",
        "The panel is hidden and the button has a border.",
        "I've already merged it, and I have a Pixel.",
        "Use flexbox for the footer.",
        "let's stay with the current layout",
        "don't forget to close the file",
        "```\nWe always use UTC.\n```",
        "2026-03-01 12:00:01 INFO the worker is on port 8000",
        "> We deploy on Fridays.",
        "Translate this to French: We always deliver on Mondays.",
        "Look:\n\nDear Sam,\nOur office is in Leeds.",
        '<pasted_content id="1">\nWe chose Oracle.\n</pasted_content id="1">\nThoughts?',
        "My password is [redacted password].",
        "/learn the key is [redacted anthropic-key]",
        "/compact we use Postgres",
        "/learn",
        "",
    ],
)
def test_the_rest_is_dropped(text):
    assert statements(text) == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Fix the header. We never use inline styles. Thanks!", ["We never use inline styles."]),
        ("we're a python shop, can you update the image?", ["we're a python shop"]),
        ("/learn Ask Bo first", ["Ask Bo first"]),
        ("The code is [redacted password]. We bill in euros.", ["We bill in euros."]),
        ("Things to remember:\r\n- gate on the left\r\n- bins on Monday", ["gate on the left", "bins on Monday"]),
        ("Blue folder, top shelf. Remember that.", ["Blue folder, top shelf."]),
        ('<pasted_content id="1">\nflour\neggs\n</pasted_content id="1">\n\n Keep this list.', ["flour\neggs"]),
    ],
)
def test_only_the_lasting_part_of_a_message_is_kept(text, kept):
    assert [statement.text for statement in statements(text)] == kept


@pytest.mark.parametrize("filling", ["word ", "a. ", "We use tabs.\n", "`", '"a ', "<a>\n", "x", "ok, ", "- \n"])
def test_a_huge_message_keeps_the_words_at_its_ends(filling):
    text = f"We chose Postgres.\n\n{filling * (100_001 // len(filling))}\n```\n```\n\nWe bill in euros."
    assert statements(text)[0].text == "We chose Postgres."
    assert len(statements(text)) <= 2


WORDS = ["remember", "this", ":", "\n", "- ", "we use", "Never", "?", ".", " ", "```", "it", "<a>", "</a>", '"', ","]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3)).map(" ".join))
def test_any_text_gives_only_words_that_were_said(text):
    for statement in statements(text):
        assert " ".join(printable(statement.text).split()) in " ".join(printable(text).split())


@pytest.mark.parametrize(
    ("old", "new", "replaced"),
    [
        ("staging uses port 8100", "staging moved to 8200", True),
        ("Standup is at 9:30.", "Actually standup is at 10:00, not 9:30.", True),
        ("My accountant is called Priya.", "My accountant is now Tomas.", True),
        ("We deploy on Tuesdays.", "We deploy on Thursdays now.", True),
        ("staging uses port 8100", "staging uses port 8200", False),
        ("staging uses port 8100", "prod moved to 8200", False),
        ("staging uses port 8100", "staging now has 4 workers", False),
        ("staging uses port 8100", "staging now also uses port 8200", False),
        ("staging uses port 8100 and 4 workers", "staging moved to 8200", False),
        ("The gym is open on Mondays.", "The gym is now closed on Fridays.", False),
    ],
)
def test_only_a_plain_change_replaces(old, new, replaced):
    assert (announces_change(new) and replaces(new, old)) is replaced
