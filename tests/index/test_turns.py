import pytest

from hilo.index.passages import passages
from hilo.index.turns import continuations


def continuing(*blocks):
    found = passages("chat.md", "\n\n".join(blocks))
    return [passage.text for passage, continues in zip(found, continuations(found), strict=True) if continues]


@pytest.mark.parametrize("label", ["{}: ", "**{}:** ", "**{}**: ", "> {}: ", "{}："])
@pytest.mark.parametrize("speakers", [("User", "Assistant"), ("HUMAN", "Claude"), ("Zoë", "Dr. Rao"), ("我", "助手")])
def test_a_turn_runs_to_the_next_speaker(label, speakers):
    one, other = map(label.format, speakers)
    assert continuing(one + "hi", other + "Ideas", "- a", "Tip: b", one + "thanks", other + "bye") == ["- a", "Tip: b"]


def test_one_exchange_is_a_conversation_if_the_speakers_are_roles():
    assert continuing("User: hi", "Assistant: hello", "more") == ["more"]
    assert continuing("Decision: Postgres", "Why: joins", "more") == []


def test_a_reply_keeps_its_own_headings_and_labels():
    reply = ("## Soup", "Serves: 2", "Time: 1h", "Serves: 4", "Time: 2h")
    assert continuing("## Chat", "User: recipes", "Assistant: yes", *reply, "User: thanks") == list(reply[1:])


def test_a_conversation_ends_with_its_section():
    chat = ("User: hi", "Assistant: hello", "### Details", "more")
    assert continuing("## Morning", *chat, "## Shopping", "- milk", "## Evening", *chat, "## End", "x") == ["more"] * 2


def test_forms_and_lists_are_no_conversations():
    meeting = ("Attendees: Mara", "Agenda: the move", "- We move in May.")
    assert continuing("## March", *meeting, "## April", *meeting) == []
    for bullet in "-*":
        assert continuing(*(f"{bullet} {text}" for text in ("User: a", "Assistant: b", "c"))) == []
