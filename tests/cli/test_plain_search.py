"""A search reads the same with the parser and without it."""

import shlex

import pytest

from hilo.cli import plain_search
from tests.support.cli import hilo
from tests.support.homes import write_notes

pytestmark = pytest.mark.agent(semantic=False)
LINES = """\
who is my accountant
accountant --json --limit 1
-a scout --scope KNOWLEDGE accountant --since 2020-01-01 --until today
accountant --limit 0
accountant --limit 101
accountant --limit many
accountant --limit -1
accountant --limit
accountant --scope nothing
accountant --project nowhere
accountant --project general
accountant -a nobody
accountant --agent ''
accountant --home /nowhere
accountant --scope --json
'- accountant'
''
--json
""".splitlines()


def test_every_line_gives_the_parsers_result(agent, monkeypatch):
    write_notes(agent.tree, {"people.md": "- My accountant is Priya.\n", "tax.md": "- The accountant files in May.\n"})
    plain = [hilo("search", *shlex.split(line), code=None) for line in LINES]
    assert plain_search.ran(["search", *shlex.split(LINES[2])])
    monkeypatch.setattr(plain_search, "ran", lambda _: False)
    assert plain == [hilo("search", *shlex.split(line), code=None) for line in LINES]
    assert {it.code for it in plain} == {0, 1, 2}
