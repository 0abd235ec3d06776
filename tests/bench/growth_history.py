"""How history's size and its commands grow with revisions and with a note's length. Times are CPU time."""

import random
import string
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from hilo.actions.agents.home_setup import init_home
from hilo.actions.history import log
from hilo.actions.history.undo import undo
from hilo.actions.history.why import why
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory import revisions
from hilo.memory.changes import HAND_EDIT, Change, Draft
from hilo.memory.history import ledger
from hilo.memory.view import View
from hilo.text import lines
from hilo.text.revert import take_back
from tests.support.homes import make_agent, write_notes

REVISIONS = (2_000, 20_000)
NOTE_LINES = 2_500  # of 80 bytes
DIFFED_LINES = (3_000, 30_000)  # ten times more would be above the limit for a note


def fact(chance):
    return f"- {' '.join(''.join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(13))}\n"


def timed(work):
    start = time.process_time()
    work()
    return f"{(time.process_time() - start) * 1000:,.0f} ms"


@contextmanager
def new_agent():
    with tempfile.TemporaryDirectory() as folder:
        init_home(home := Home.locate(Path(folder, "home")))
        yield make_agent(home, semantic=False)


def revise(agent, count, end="\n", move_every=0):
    """A 200 KB note with one fact after another replaced, straight in history. Its first fact is replaced only once."""
    chance, path, before = random.Random(0), "0.md", None
    facts = [fact(chance) for _ in range(NOTE_LINES)]
    with database.connect(agent.home) as db, database.transaction(db):
        for number in range(count + 1):
            facts[chance.randrange(10, NOTE_LINES) if number != 20 else 0] = fact(chance)
            after = "".join(facts).replace("\n", end)
            changes = [Change(agent.tree.id, path, before, after)]
            if move_every and number and number % move_every == 0:
                gone, path = Change(agent.tree.id, path, before, None), f"{number}.md"
                changes = [gone, Change(agent.tree.id, path, None, after)]
            revision = ledger.record(db, Draft(HAND_EDIT, "", changes))
            ledger.mark_applied(db, revision)
            before = after
    write_notes(agent.tree, {path: after})
    log.log(View(agent), limit=1)
    return after, revision - count + 20, revision


def megabytes(agent):
    return f"{agent.home.database_file.stat().st_size / 1e6:.1f} MB"


def of_revisions(count):
    with new_agent() as agent:
        text, old, new = revise(agent, count)
        draft = Draft(HAND_EDIT, "", [Change(agent.tree.id, "0.md", text, f"{text}- One more.\n")])
        with database.connect(agent.home) as db:
            figures = {
                "Database": megabytes(agent),
                "Write a revision": timed(lambda: revisions.publish(agent.home, db, draft)),
            }
        figures |= {
            "`why` of an old line": timed(lambda: why(View(agent), "0.md", 1)),
            "`log`": timed(lambda: log.log(View(agent))),
            "`diff` of an old revision": timed(lambda: log.diff(View(agent), str(old))),
            "`diff` of a new revision": timed(lambda: log.diff(View(agent), str(new))),
            "`undo` of an old revision": timed(lambda: undo(View(agent), str(old))),
            "`undo` of a new revision": timed(lambda: undo(View(agent), str(new))),
        }
    return figures


def of_other_notes(count):
    figures = {}
    for name, shape in {"the note is one line": {"end": " "}, "moved every 100th time": {"move_every": 100}}.items():
        with new_agent() as agent:
            revise(agent, count, **shape)
            figures[f"Database, {name}"] = megabytes(agent)
    return figures


def of_lines(count):
    chance, figures = random.Random(0), {}
    few = [fact(chance) for _ in range(150)]
    shapes = {
        "distinct lines": [fact(chance) for _ in range(count)],
        "every other line blank": [fact(chance) if at % 2 else "\n" for at in range(count)],
        "150 lines repeated": [few[at % 150] for at in range(count)],
        "5 lines at random": chance.choices(few[:5], k=count),
    }
    for name, note in shapes.items():
        figures |= of_note(name, note)
    shuffled = "".join(chance.sample(shapes["distinct lines"], count))
    ordered = "".join(shapes["distinct lines"])
    return figures | {"Diff, shuffled": timed(lambda: lines.unified_diff("a.md", ordered, shuffled))}


def of_note(name, note):
    def edited(*places):
        return "".join(f"- Edit {at}.\n" if at % 20 in places else line for at, line in enumerate(note))

    base, ours, theirs, both = edited(), edited(1), edited(11), edited(1, 11)
    return {
        f"Diff, {name}": timed(lambda: lines.unified_diff("a.md", base, ours)),
        f"Merge, {name}": timed(lambda: lines.merge(base, ours, theirs)),
        f"Take back, {name}": timed(lambda: take_back(base, ours, both)),
    }


def table(title, measure, sizes):
    columns = [measure(size) for size in sizes]
    print(f"| {title} | {' | '.join(f'{size:,}' for size in sizes)} |\n|---|{'---|' * len(sizes)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")
    print(flush=True)


def main():
    table("Lines in a note, every 20th edited", of_lines, DIFFED_LINES)
    table("One-line revisions of a 200 KB note", of_revisions, REVISIONS)
    table("The same, of other notes", of_other_notes, REVISIONS[:1])
