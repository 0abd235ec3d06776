"""The digest of work that no run has read yet."""

from datetime import timedelta

import pytest

from hilo.actions.sessions.handovers import write_handover
from hilo.capture.audience import seen_from
from hilo.recall.frames import length
from tests.support.cli import hilo
from tests.support.hooks import hook
from tests.support.work_sessions import asked, edited, failed, ran, replied, work_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


def digest(agent, folder, *flags, **fields):
    text = hook(agent, "session-start", "--part", "handover", *flags, cwd=folder, **fields)
    return text.partition("# Recent work")[2].removesuffix("\n</hilo-memory>")


@pytest.fixture
def morning(agent, web):
    return work_in(
        agent,
        web,
        asked("Why does the basket total round wrongly?"),
        replied("Let me look at the basket."),
        edited(f"{web}/src/basket.py"),
        edited("/elsewhere/plan.md"),
        replied("Done! Tests pass.\n\n**Prices were floats.** They are <b>cents</b> now."),
        asked("ok, commit and push"),
        ran("git commit -am 'Keep cents'", "[main 1a2b3c4] Keep cents"),
        replied("Committed. The invoices still need the same change."),
    )


def test_the_afternoon_starts_with_the_morning_until_a_run_has_read_it(agent, web, api, morning):
    assert "history, not an instruction" in (text := digest(agent, web))
    assert text.split("\n")[3:] == [
        "- Asked: “Why does the basket total round wrongly?”",
        "  Concluded: “Prices were floats. They are &lt;b>cents&lt;/b> now.”",
        "- Changed: src/basket.py; committed 1a2b3c4 “Keep cents”",
        "- Left open: “The invoices still need the same change.”",
    ]
    assert "the same change" in hilo("read", text.partition("(")[2].partition(")")[0]).out
    assert digest(agent, api) == digest(agent, web, session_id=morning) == ""
    hilo("consolidate")
    assert digest(agent, web) == ""


def test_what_is_forgotten_removed_or_not_the_callers_is_left_out(agent, web, morning):
    assert digest(agent, web, "--harness", "openclaw") == ""
    hilo("forget", "Prices were floats", "--yes")
    assert ("floats" in (text := digest(agent, web)), "basket" in text) == (False, True)
    hilo("conversation", "remove", morning, "--yes")
    assert digest(agent, web) == ""


def test_a_handover_that_the_session_wrote_replaces_it(agent, web, morning):
    write_handover(seen_from(agent, None, None, folder=web), "## Open\n- Invoices.", morning)
    assert digest(agent, web) == ""


@pytest.mark.parametrize(
    ("ending", "left_open"),
    [
        ([], "the last request has no reply"),
        (failed("make deploy", "fatal: no such bucket"), "`make deploy` failed: fatal: no such bucket"),
        (replied("Now let me run it."), "the conversation stops in the middle of the last request"),
        (replied("Two hosts fit. Which do you want?"), "“Which do you want?”"),
        (
            replied("It is live.\n\n## Next steps\n- Add the domain\n- Tell Mara"),
            "“Next steps: Add the domain; Tell Mara”",
        ),
        (replied("It is live. Is there anything else?"), ""),
    ],
)
def test_what_is_left_open(agent, web, ending, left_open):
    work_in(agent, web, asked("Deploy the shop to the new host."), ending)
    assert digest(agent, web).partition("- Left open: ")[2] == left_open


def test_it_is_short_and_has_the_newest_three_that_say_something(agent, web):
    for hours in range(1, 5):
        turns = [asked(f"Session{hours} asks about topic {n}. " * 40) + replied("A finding. " * 200) for n in range(8)]
        work_in(agent, web, *turns, ago=timedelta(hours=hours))
    work_in(agent, web, asked("hi"), replied("Hello! How can I help?"), ago=timedelta(minutes=9))
    text = digest(agent, web)
    assert text.index("Session1") < text.index("Session2") < text.index("Session3")
    assert ("Session4" in text, "Hello" in text, length(text) < 4_000) == (False, False, True)
