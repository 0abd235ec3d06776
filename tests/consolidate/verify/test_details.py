import pytest

from hilo.consolidate.verify.details import comparable, unfounded
from tests.support.turns import claim, take_turn, write

SAID = comparable(
    [
        "Staging is on port 8200 with two workers, Node v22.20.0 and a limit of 12,000 rows in 30 seconds.",
        "See https://example.com/docs/a and src/shop, api.py; set MAX_ROWS or maxRows with --dry-run at 4fc1856.",
    ]
)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("- 2026-03-09: Port 8200, 2 workers, Node 22, 12000 rows (12k), a 30s or 30-second limit.", []),
        ("- Due on 2026-03-13, 13 March 2026 or March 13th; read/write, e.g. [this](../a.md).", []),
        ("1. `MAX_ROWS` in src/shop/api.py, --dry-run, https://example.com/docs/a.", []),
        ("- Port 8300, 820 and 82000 on Node v22.21.0.", ["8300", "820", "82000", "v22.21.0"]),
        ("- https://example.com/docs/b and src/shop/db.py", ["https://example.com/docs/b", "src/shop/db.py"]),
        ("- MIN_ROWS, minRows, --force, 4fc1857, .env", ["MIN_ROWS", "minRows", "--force", "4fc1857", ".env"]),
    ],
)
def test_details_that_nobody_gave_are_named(line, named):
    assert unfounded(line, lambda: SAID) == named


@pytest.mark.agent(semantic=False)
def test_a_changed_number_is_saved_with_a_warning(agent, claude):
    line = "Staging is on port 8300."
    fields = {"notes": ["shop.md"], "claims": [claim(text=line, quote="port 8200")]}
    result = take_turn(agent, claude, write("shop.md", f"- {line}\n"), said="Staging is on port 8200.", **fields)
    assert ["has 8300," in it for it in result.warnings] == [True]
