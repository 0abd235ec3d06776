import re
import subprocess
import sys

import pytest

from hilo.actions.history.undo import undo
from hilo.home import database
from hilo.memory import revisions
from hilo.memory.changes import UNDO, Cell, Draft
from hilo.memory.history import cells, ledger
from hilo.memory.view import View
from tests.support.nights import night
from tests.support.turns import SAID, notes_of

RECOVER = """
import pathlib, sys
from hilo.home import database, layout
from hilo.memory import revisions
assert not any(name.startswith(("hilo.capture", "hilo.consolidate")) for name in sys.modules)
home = layout.Home.locate(pathlib.Path(sys.argv[1]))
with database.connect(home) as db:
    revisions.recover(home, db, sys.argv[2:])
"""


@pytest.mark.parametrize("table", cells.OWNERS)
def test_each_owners_rules_fit_its_table(home, table):
    rules = cells.rules_of(table)
    with database.connect(home) as db:
        assert [column[0] for column in db.execute(rules.read, (0,)).description] == list(rules.write)
        for column, statement in rules.write.items():
            assert re.match(rf"UPDATE {table} SET {column} = (\?|nullif\(\?, 0\)) WHERE ", statement)
            assert db.execute(statement, ("", 0)).rowcount == 0


@pytest.mark.parametrize(("table", "column"), [("runs", "state"), ("messages", "text")])
def test_a_cell_that_no_owner_applies_is_never_recorded(home, table, column):
    with database.connect(home) as db:
        with pytest.raises(LookupError, match=f"{table}.{column}"):
            ledger.record(db, Draft(UNDO, "", [], cells=[Cell(table, 1, column, "a", "b")]))
        assert db.execute("SELECT count(*) FROM revisions WHERE author = ?", (UNDO,)).fetchone()[0] == 0


@pytest.mark.agent(semantic=False)
def test_a_process_that_has_imported_no_owner_finishes_an_undo(home, db, agent, claude, monkeypatch):
    night(agent, claude, SAID, {"shop.md": f"- {SAID}\n"}, "Deploy next.")
    states = "SELECT DISTINCT messages.state, handovers.state, batches.undone FROM messages, handovers, batches"
    with monkeypatch.context() as patch:
        patch.setattr(revisions, "_finish", lambda *_: None)  # as if killed once the revision was recorded
        undo(View(agent), requeue=True)
    assert list(map(tuple, db.execute(states))) == [("covered", "live", 0)]

    subprocess.run([sys.executable, "-c", RECOVER, home.root, agent.tree.id], check=True)
    assert list(map(tuple, db.execute(states))) == [("pending", "withdrawn", 1)]
    assert notes_of(agent.tree) == {}
