import subprocess
import sys

import pytest

from hilo.home import database
from hilo.memory.changes import UNDO, Cell, Draft
from hilo.memory.history import cells, ledger


@pytest.mark.parametrize("table", cells.OWNERS)
def test_each_owners_rules_fit_its_table(home, table):
    rules = cells.rules_of(table)
    with database.connect(home) as db:
        assert [column[0] for column in db.execute(rules.read, (0,)).description] == list(rules.write)
        for column, statement in rules.write.items():
            assert statement.startswith(f"UPDATE {table} SET {column} = ? WHERE ")
            assert db.execute(statement, ("", 0)).rowcount == 0


@pytest.mark.parametrize(("table", "column"), [("runs", "state"), ("messages", "text")])
def test_a_cell_that_no_owner_applies_is_never_recorded(home, table, column):
    with database.connect(home) as db:
        with pytest.raises(LookupError, match=f"{table}.{column}"):
            ledger.record(db, Draft(UNDO, "", [], cells=[Cell(table, 1, column, "a", "b")]))
        assert db.execute("SELECT count(*) FROM revisions WHERE author = ?", (UNDO,)).fetchone()[0] == 0


def test_a_process_that_has_imported_no_owner_finds_them_all():
    program = """
import sys
from hilo.memory import revisions
from hilo.memory.history import cells
assert not any(name.startswith(("hilo.capture", "hilo.consolidate")) for name in sys.modules)
assert all(cells.rules_of(table).write for table in cells.OWNERS)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
