"""Which date a revised bullet or memory has."""

from datetime import timedelta

import pytest

from hilo import clock
from tests.support.cli import hilo
from tests.support.homes import write_notes

pytestmark = pytest.mark.agent(semantic=False)

OLD = "- 2026-03-02: "


@pytest.mark.parametrize(
    ("line", "given", "saved"),
    [
        (f"{OLD}We use Redis 6.", f"{OLD}We use Redis 7.", f"{OLD}We use Redis 7."),
        (f"{OLD}We use Redis 6.", "- We use Redis 7.", "- We use Redis 7."),
        (f"{OLD}We use Redis 6.", "- We use Redis 6.", "- We use Redis 6."),
        (f"{OLD}We use Redis 6.", "2026-04-01: We use Redis 7.", "- 2026-04-01: We use Redis 7."),
        (f"{OLD}We use Reids 7.", "We use Redis 7.", f"{OLD}We use Redis 7."),
        (f"{OLD}We use Reids 7.", "- We use Redis 7.", f"{OLD}We use Redis 7."),
        (f"{OLD}we dont use use teh postgress", "We don't use the Postgres.", f"{OLD}We don't use the Postgres."),
        ("  * **2 March 2026** Tea is fre.", "Tea is free.", "  * **2 March 2026** Tea is free."),
        (f"{OLD}我的会记是王芳。", "我的会计是王芳。", f"{OLD}我的会计是王芳。"),
        (f"{OLD}We use Redis 6.", "We use Redis 7.", "- TODAY: We use Redis 7."),
        (f"{OLD}We use Redis.", "We use Valkey.", "- TODAY: We use Valkey."),
        (f"{OLD}We ship on Tuesday.", "We ship on Thursday.", "- TODAY: We ship on Thursday."),
        (f"{OLD}The port is encrypted.", "The port is unencrypted.", "- TODAY: The port is unencrypted."),
        (f"{OLD}It is now paid.", "It is not paid.", "- TODAY: It is not paid."),
    ],
)
def test_a_bullet(agent, line, given, saved):
    write_notes(agent.tree, {"work.md": f"# Work\n{line}\n"})
    hilo("revise", "work.md:2", given)
    assert agent.tree.read("work.md") == f"# Work\n{saved.replace('TODAY', f'{clock.now():%F}')}\n"


def test_a_memory(agent, set_clock):
    saved, first_day = hilo("remember", "Invoces go out on the 3rd.", "--json").json, f"date: {clock.now():%F}"
    set_clock(clock.now() + timedelta(days=3))
    hilo("revise", saved["id"], "Invoices go out on the 3rd.")
    assert first_day in agent.tree.read(saved["path"])
    hilo("revise", saved["id"], "Invoices go out on the 5th.")
    assert f"date: {clock.now():%F}" in agent.tree.read(saved["path"])
