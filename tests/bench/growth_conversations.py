"""CPU time of a session's start, with all its parts, in a home with many conversations or a large backlog."""

import statistics
from datetime import timedelta

from hilo import clock
from hilo.capture.projects import of_folder
from hilo.consolidate.handovers import Handover, add
from hilo.home import database
from hilo.recall import turns
from tests.bench.growth_forgettings import new_agent, seconds
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.hooks import hook

CONVERSATIONS = (100, 1_000, 10_000)
BACKLOGS = (2_000, 2_000_000)
DONE = "## Done\n- Moved the invoices table.\n- Mended the nightly export."
OPEN, NOTHING_OPEN = f"## Open\n- Copy the rows.\n{DONE}", f"## Open\n- Nothing.\n{DONE}"
# Each conversation's last handover, by its number. Every one had open work before that.
ENDINGS = {
    "All open": lambda number: (OPEN, False),
    "One in ten open": lambda number: (NOTHING_OPEN if number % 10 else OPEN, False),
    "All closed": lambda number: ("", True),
    "None closed, none with open work": lambda number: (NOTHING_OPEN, False),
}


def session_starts(conversations):
    with new_agent() as agent, database.connect(agent.home) as db:
        folder, first = str(agent.home.root.parent.resolve()), clock.now() - timedelta(days=20)
        for number in range(conversations):
            say(agent, "Move the invoices table.", conversation=f"c{number}")
        hilo("capture")
        with database.transaction(db):
            db.execute("UPDATE messages SET state = 'covered'")
            for number in range(conversations):
                turns.record_turn(db, agent.name, f"c{number}", [])
        for ending in ENDINGS.values():
            with database.transaction(db):
                db.execute("DELETE FROM handovers")
                for number in range(conversations):
                    through = clock.stamp(first + timedelta(seconds=number))
                    for text, closed in ((OPEN, False), ending(number)):
                        add(db, agent.name, Handover(f"c{number}", folder, text, closed, through), "live")
            times = [seconds(lambda: hook(agent, "session-start", cwd=folder, source="startup")) for _ in range(5)]
            yield f"{statistics.median(times) * 1_000:.0f} ms"


def start_with_backlog(size):
    """Every message waits, in the session's project, in conversations of 100. The first is older than three days."""
    with new_agent() as agent, database.connect(agent.home) as db:
        folder, first = str(agent.home.root.parent.resolve() / "shop"), clock.stamp(clock.now() - timedelta(days=30))
        with database.transaction(db):
            db.execute(
                "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT :size)"
                " INSERT INTO messages"
                " (agent, harness, identity, id, conversation, role, text, at, captured_at, project)"
                " SELECT :agent, 'claude-code', printf('%08d', n), n, printf('%06d', n / 100),"
                " iif(n % 2, 'user', 'assistant'), 'Move invoice table ' || n || '.',"
                " strftime('%Y-%m-%dT%H:%M:%f+00:00', :first, n || ' seconds'), iif(n = 1, :first, :now), :project"
                " FROM numbers",
                {
                    "size": size,
                    "agent": agent.name,
                    "first": first,
                    "now": clock.stamp(),
                    "project": of_folder(db, folder).id,
                },
            )
        text = hook(agent, "session-start", cwd=folder)
        assert "The backlog is" in text and "# Recent work" in text
        times = [seconds(lambda: hook(agent, "session-start", cwd=folder, source="startup")) for _ in range(5)]
        return f"{statistics.median(times) * 1_000:.0f} ms"


def main():
    print(f"| Conversations | {' | '.join(ENDINGS)} |\n|---|{'---|' * len(ENDINGS)}")
    for conversations in CONVERSATIONS:
        print(f"| {conversations:,} | {' | '.join(session_starts(conversations))} |", flush=True)
    for size in BACKLOGS:
        print(f"With a backlog of {size:,} messages: {start_with_backlog(size)}", flush=True)
