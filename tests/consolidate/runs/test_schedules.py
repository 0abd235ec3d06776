from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate.runs import schedules
from tests.support.anthropic_server import failure
from tests.support.conversations import say

MADRID = ZoneInfo("Europe/Madrid")


@pytest.fixture
def due_times(db, set_clock):
    """The local times at which a schedule comes due, looked at every ten minutes in these spans."""

    def over(schedule, *spans):
        times = {}
        for first, hours in spans:
            for step in range(hours * 6):
                set_clock(datetime.fromisoformat(first) + timedelta(minutes=10 * step))
                times[schedules.due_at(db, "scout", schedule, MADRID)] = None
        return [f"{datetime.fromisoformat(it).astimezone(MADRID):%a %d %H:%M%z}" for it in times if it]

    return over


def test_one_run_on_the_day_that_skips_its_hour(due_times):
    assert due_times("02:30", ("2027-03-26T12:00Z", 72)) == [
        "Sat 27 02:30+0100",
        "Sun 28 03:00+0200",
        "Mon 29 02:30+0200",
    ]


def test_one_run_on_the_day_that_repeats_its_hour(due_times):
    assert due_times("02:30", ("2027-10-29T12:00Z", 72)) == [
        "Sat 30 02:30+0200",
        "Sun 31 02:30+0200",
        "Mon 01 02:30+0100",
    ]


def test_one_catch_up_after_three_days_asleep(due_times):
    assert due_times("02:30", ("2027-01-04T20:00Z", 1), ("2027-01-07T09:00Z", 24)) == [
        "Thu 07 10:00+0100",
        "Fri 08 02:30+0100",
    ]


@pytest.mark.parametrize(
    ("schedule", "days"),
    [
        ("0 3 * * 0", ["Sun 10"]),
        ("0 3 * * 7", ["Sun 10"]),
        ("0 3 * * FRI-Sat", ["Fri 08", "Sat 09"]),
        ("0 3 6 * 1", ["Wed 06", "Mon 11"]),
    ],
)
def test_cron_lines_mean_what_they_do_in_cron(due_times, schedule, days):
    assert [time[:6] for time in due_times(schedule, ("2027-01-04T12:00Z", 7 * 24))] == days


@pytest.mark.parametrize("wrong", [["2035-01-01T12:00Z"], ["2027-01-03T12:00Z", "2035-01-01T12:00Z"]])
def test_a_clock_that_was_far_ahead_does_not_stop_the_schedule(due_times, wrong):
    assert due_times("02:30", *((moment, 1) for moment in wrong), ("2027-01-04T12:00Z", 24))[-1] == "Tue 05 02:30+0100"


def test_a_night_that_only_finishes_an_old_run_also_takes_the_new_day(agent, claude, db, set_clock):
    def starts_at(moment):
        set_clock(moment)
        outcomes = []
        while schedules.wants_start(db, "scout", schedules.due_at(db, "scout", "03:00", MADRID)):
            outcomes.append(start(agent, scheduled=True).outcome)
        return outcomes

    claude.script = [failure(401)]
    assert starts_at("2027-01-04T12:00Z") == []
    say(agent, "Monday's fact.")
    assert starts_at("2027-01-05T02:00Z") == ["failed"]
    assert starts_at("2027-01-05T20:00Z") == []
    say(agent, "Tuesday's fact.")
    assert starts_at("2027-01-06T02:00Z") == ["saved", "saved"]
    assert starts_at("2027-01-07T02:00Z") == ["nothing_new"]
