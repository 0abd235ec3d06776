"""What the owner has had forgotten does not come back from a conversation."""

import pytest

from hilo.conversations.masking import Masking
from hilo.memory.phrases import Phrase
from tests.support.cli import hilo
from tests.support.conversations import say

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


@pytest.mark.parametrize(
    ("forgotten", "said", "shown"),
    [
        (
            "My accountant is called Priya.",
            "Noted. Priya is your accountant. Anything else?",
            "Noted. [forgotten] Anything else?",
        ),
        ("My accountant is called Priya.", "My accountant is called Marco.", None),
        ("My accountant is called Priya.", "Priya came to lunch. The accountant called.", None),
        ("Staging listens on port 5433.", "I will use port 5433 for staging.", "[forgotten]"),
        ("Staging listens on port 5433.", "Staging listens on port 6543.", None),
        ("I am allergic to peanuts.", "No peanuts, since you are allergic.", "[forgotten]"),
        ("We deploy on the blue cluster.", "We deploy on the green cluster.", None),
    ],
)
def test_a_restatement_is_masked_and_another_fact_is_not(forgotten, said, shown):
    assert Masking([Phrase(forgotten)]).masked(said) == (shown or said)


def everything_shown():
    commands = (("search", "who is the accountant"), ("read", "message:1"), ("conversation", "show", "c1"))
    return [hilo(*it, "--json").out for it in (*commands, ("conversation", "list"))]


def test_a_forgotten_line_is_in_no_excerpt_until_it_is_restored(agent):
    say(agent, "Remember that my accountant is called Priya.")
    say(agent, "Got it. Priya is your accountant.", role="assistant")
    hilo("consolidate")
    (hit, *_) = hilo("search", "accountant", "--json").json["hits"]
    assert all("Priya" in it for it in everything_shown())
    hilo("forget", f"{hit['path']}:{hit['start_line']}")
    assert [it for it in everything_shown() if "Priya" in it] == []
    assert hilo("search", "Priya", "--json").json["conversations"] == []
    hilo("unforget")
    assert hilo("search", "Priya", "--json").json["conversations"]


def test_words_that_only_an_old_conversation_holds_can_be_forgotten(agent):
    say(agent, "Why is it slow?")
    say(agent, "Not sure. The Heron job hogs the disk at noon.", role="assistant")
    say(agent, "Now the tests, please.")
    say(agent, "They pass.", role="assistant")
    hilo("consolidate")
    hilo("handover", "close", "c1", code=None)
    hilo("forget", "the heron job hogs the disk")
    assert "Heron" not in hilo("search", "what hogs the disk").out + hilo("read", "message:1").out
    assert "stored message" in hilo("forget", "the heron job hogs the disk", code=1).err


def test_a_restatement_is_masked_beside_a_match_and_around_a_quote(agent):
    say(agent, "Remember that my accountant is called Priya.", "Remember that the kiln fires on Fridays.")
    say(agent, "Priya is your accountant. The kiln fires on Fridays.", role="assistant")
    hilo("consolidate")
    hilo("forget", "my accountant is called Priya")
    found = hilo("search", "kiln", "--json")
    assert "assistant" in [it["role"] for it in found.json["conversations"]]
    why = hilo("why", "{path}:{start_line}".format(**found.json["hits"][0])).out
    assert "[forgotten] The kiln" in why
    assert "Priya" not in found.out + why
