from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from hilo.conversations.window import Window

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("2026-03-09", "2026-03-09", "2026-03-09"),
        (" 9 March 2026 ", "2026-03-09", "2026-03-09"),
        ("Yesterday", "2026-04-15", "2026-04-15"),
        ("tuesday", "2026-04-14", "2026-04-14"),
        ("last week", "2026-04-06", "2026-04-12"),
        ("2026-02", "2026-02-01", "2026-02-28"),
        ("may", "2025-05-01", "2025-05-31"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("2d", "2026-04-14", "2026-04-14"),
        ("2026-03-09T20:00:00Z", "2026-03-10", "2026-03-10"),
        ("all", "None", "None"),
    ],
)
def test_a_period_counts_whole_in_the_agents_timezone(set_clock, written, first, last):
    set_clock(datetime(2026, 4, 15, 20, tzinfo=UTC))
    days = Window.parse(written, None, TOKYO).first_day, Window.parse(None, written, TOKYO).last_day
    assert tuple(map(str, days)) == (first, last)
