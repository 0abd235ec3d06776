import pytest

from hilo.actions.conversations.capture import capture
from tests.capture.records import claude, plain, texts, write

MEMORY = "<hilo-memory>\n- Mara prefers <b>tea</b>\n</hilo-memory>"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (f"{MEMORY}\nBook a table.\n{MEMORY}", ["Book a table."]),
        (MEMORY.replace("<hilo-memory>", '<hilo-memory part="2">'), []),
        (f"What is <hilo-memory> for?\n{MEMORY}", ["What is <hilo-memory> for?"]),
    ],
)
@pytest.mark.parametrize(("fixture", "record"), [("chat", plain), ("session", claude)])
def test_recalled_memory_is_not_captured_again(agent, request, fixture, record, written, kept):
    write(request.getfixturevalue(fixture), record(1, written))
    capture(agent)
    assert texts(agent) == kept
