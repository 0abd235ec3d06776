"""The review queue."""

from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.pages import texts_of

NOTES = {
    "a.md": "- 2026-03-02: Shop staging runs on port 8100.\n- 2026-04-11: Shop staging runs on port 8200.\n",
    "b.md": "- Read [the guide](guide.md).\n",
}


def test_each_answer_leads_to_the_next_finding_and_can_be_taken_back(tree, visit, set_clock):
    write_notes(tree, NOTES)
    set_clock("2026-03-01T09:00Z")
    hilo("handover", "write", "--objective=Gift cards", "--next=Test", "--conversation=cards")
    set_clock("2026-05-01T09:00Z")
    first = visit("review")
    assert "Finding 1 of 3 · Likely contradictions" in first.text
    assert "Finding 3 of 3 · Broken links" in first.follow("Skip").follow("Skip").text

    second = first.press("Remove the older")
    assert "8100" not in tree.read("a.md") and "Finding 1 of 2 · Handovers" in second.text
    assert "it may be settled" in first.press("Remove the older").text
    third = second.follow("Mark as finished").press("Mark as finished")
    assert "Finding 1 of 1 · Broken links" in third.text
    last = third.press("It is fine")
    assert "Nothing needs a look" in last.text and hilo("review", "--json").json["dismissed"] == 1

    last.follow("Undo").press("Put it back")
    second.follow("Undo").press("Confirm")
    assert texts_of(tree) == NOTES and "Finding 1 of 2" in visit("review").text
