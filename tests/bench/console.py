"""CPU time of each console page, with 1,000 and with 10,000 notes and conversations.

Settings are the defaults, but that the one run is extractive. The indexes repeat a few hundred real vectors.
"""

import itertools
import random
import statistics
import string
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from unittest import mock

from hilo import clock
from hilo.actions.notes.index import refresh_conversations, refresh_index
from hilo.capture import messages
from hilo.capture.projects import of_folder
from hilo.consolidate import handovers
from hilo.conversations.vectors import embedder_of
from hilo.home import database
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.history import origins
from hilo.web.console.app import ROUTES
from tests.bench.growth_forgettings import new_agent
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes
from tests.support.web import console_of

SIZES = (1_000, 10_000)
PROJECTS, LOADS, VECTORS = 10, 9, 300
AGENT = "/agents/scout"
NOTE, DECIDED = "projects/p1/area1/note1.md", "We decided to fire the kiln on Mondays."
# These only act on a post, or need a state that this home is not in: another computer, or a run that has stopped.
NOT_PAGES = ("/elsewhere/", "/send", "/stop", "/working", "/accept", "/set-aside/", "/key", "/identity/remove")


def sentences():
    """Words are as unevenly common as in real text, so a query's words are in more places the more there is."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(5_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(10, 5_010)))
    yield f"{words[20]} {words[200]} {words[2_000]}"
    while True:
        yield " ".join(chance.choices(words, cum_weights=weights, k=10)).capitalize() + "."


def add_notes(agent, size, said):
    """Four bullets each, a link to the note before, and one broken link in a hundred."""
    notes = {}
    for n in range(size):
        folder = f"projects/p{n % PROJECTS}/area{n % 7}" if n % 2 else f"topic{n % 13}/area{n % 7}"
        bullets = "".join(f"- 2026-03-0{day}: {next(said)}\n" for day in range(1, 5))
        notes[f"{folder}/note{n}.md"] = f"# Note {n}\n\n{bullets}\n[[{f'note{n - 1}' if n % 100 else 'gone'}]]\n"
    listed = "".join(f"- [A note]({it.removeprefix('projects/p1/')})\n" for it in list(notes)[1:1_000:PROJECTS])
    notes["projects/p1/INDEX.md"] = f"# Contents\n\n{listed}"
    write_notes(agent.tree, notes | {"projects/p1/INSTRUCTIONS.md": "- Lint first.\n"})


def add_conversations(agent, db, size, said, projects):
    """Each has a prompt, two steps and a reply, and was consolidated. One in ten has left work open."""
    start = clock.now() - timedelta(days=60)
    with database.transaction(db):
        for n in range(size):
            project = projects[n % (PROJECTS + 1)]
            turns = [
                ("user", next(said)),
                ("tool", "$ make test\nok"),
                ("tool", "Edited a.py"),
                ("assistant", next(said)),
            ]
            for turn, (role, text) in enumerate(turns):
                at = clock.stamp(start + timedelta(seconds=n * 5_000_000 // size + turn))
                entry = messages.Entry(f"{n}.{turn}", f"{n}.{turn}", f"talk-{n}", role, text, at, None, None, project)
                messages.add(db, agent.name, "jsonl", entry, at)
            text = "## Done\n- All of it." if n % 10 else f"## Open\n- {next(said)}"
            handovers.add(
                db, agent.name, handovers.Handover(f"talk-{n}", None, text, False, at, project=project), "live"
            )
        db.execute("UPDATE messages SET state = 'covered'")


def build_indexes(agent, said):
    """Embedding every passage would take most of the time, and comparing vectors costs the same whatever they hold."""
    pool, chance = embedder_of(agent).embed(list(itertools.islice(said, VECTORS))), random.Random(0)
    with mock.patch.object(LocalEmbedder, "embed", lambda _, texts: pool[chance.choices(range(VECTORS), k=len(texts))]):
        refresh_index(agent)
        refresh_conversations(agent)


@contextmanager
def home_of(size):
    """Gives the agent, a visitor and each page's address."""
    with new_agent() as agent:
        said, folder = sentences(), agent.home.root.parent.resolve()
        query = next(said)
        with database.connect(agent.home) as db:
            projects = [*(of_folder(db, str(folder / f"p{n}")).id for n in range(PROJECTS)), None]
            add_conversations(agent, db, size, said, projects)
        add_notes(agent, size, said)
        say(agent, DECIDED, conversation="kiln")
        run = hilo("consolidate", "--json").json["run"]
        revision = hilo("remember", "Rex guards the yard.", "--json").json["revision"]
        build_indexes(agent := make_agent(agent.home, connection="extractive"), said)
        line = f"path={NOTE}&lines=3&key={origins.digest(agent.tree.read(NOTE).splitlines()[2])}"
        of_agent = {
            "Overview": "",
            "Consolidate now": "/do/consolidate",
            "Index now": "/do/index",
            "Runs": "/runs",
            "A run": f"/runs/{run}",
            "A revision": f"/runs/{revision}",
            "Undo, previewed": f"/runs/{run}/undo",
            "Identity": "/identity",
            "Charts": "/charts",
            "Notes": "/memory",
            "Notes, the last page": "/memory?page=9999",
            "Notes of a folder": "/memory?folder=projects/p1",
            "Notes of a project": "/memory?project=p1",
            "Search": f"/memory?q={query}",
            "A note": f"/memory/note?path={NOTE}",
            "A line's source": "/memory/note?path=decisions.md&lines=5-7",
            "Graph": "/memory/graph",
            "Graph around a note": f"/memory/graph?path={NOTE}",
            "Correct a line": f"/memory/line?{line}&etag=x",
            "Edit a note": f"/memory/edit?path={NOTE}&etag=x",
            "Add a memory": "/memory/add?etag=",
            "Move, previewed": f"/memory/move?{line}&project=p2",
            "Forget, previewed": f"/memory/forget?{line}",
            "Forget a note, previewed": f"/memory/forget?path={NOTE}",
            "Forgotten": "/memory/forgotten",
            "Projects": "/projects",
            "A project": "/projects/p1",
            "What is general": "/projects/general",
            "Close a handover": "/handover/close?conversation=talk-10",
            "Conversations": "/conversations",
            "A conversation": "/conversation?id=kiln",
            "Remove, previewed": "/conversation/remove?id=kiln",
            "Review": "/review",
        }
        pages = {"Fleet": "/", "Inbox": "/inbox", "Identity of all": "/identity", "Bulk edit": "/bulk?selected=scout"}
        with console_of(agent.home) as visitor:
            yield agent, visitor, pages | {name: AGENT + path for name, path in of_agent.items()}


def milliseconds(visitor, address):
    start = time.process_time()
    response = visitor.get(address)
    assert response.status_code == 200, f"{address}: {response.text}"
    return (time.process_time() - start) * 1_000


def main():
    sizes = tuple(map(int, sys.argv[1:])) or SIZES
    with ExitStack() as stack:
        homes = [stack.enter_context(home_of(size)) for size in sizes]
        paths = [it.partition("?")[0] for it in homes[0][2].values()]
        missed = [it.path for it in ROUTES if not any(map(it.path_regex.match, paths))]
        assert all(any(word in it for word in NOT_PAGES) for it in missed), f"not measured: {missed}"
        print(
            f"| Page | {sizes[0]:,} | {sizes[1]:,} | Ratio | First load, {sizes[1]:,} | After an edit, {sizes[1]:,} |"
        )
        print("|---|---|---|---|---|---|")
        for name in homes[0][2]:
            # In turns, so that both sizes meet the same load on the machine.
            first, *loads = ([milliseconds(it, pages[name]) for _, it, pages in homes] for _ in range(LOADS + 1))
            small, large = map(statistics.median, zip(*loads, strict=True))
            agent, visitor, pages = homes[1]
            write_notes(agent.tree, {"changed.md": f"- {name} was measured.\n"})
            changed = milliseconds(visitor, pages[name])
            times = f"{small:.1f} ms | {large:.1f} ms | {large / small:.1f} | {first[1]:,.0f} ms | {changed:,.0f} ms"
            print(f"| {name} | {times} |", flush=True)


if __name__ == "__main__":
    main()
