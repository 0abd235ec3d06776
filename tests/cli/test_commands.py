"""Help lists every command, each on one whole line."""

import re

import pytest
from typer.main import get_command

from hilo.cli.commands import GROUPS
from hilo.cli.parser import app
from tests.support.cli import hilo


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def every_command(command=None, words=()):
    command = command or get_command(app)
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command(inner, (*words, name))


def test_help_is_in_groups_with_the_everyday_commands_first():
    sections = {part.split(":\n")[0]: part.splitlines()[1:] for part in hilo("--help").out.split("\n\n")}
    assert [title for title in sections if title in GROUPS][:2] == ["Everyday", "Set up"]
    for title, group in GROUPS.items():
        assert [line.split(None, 1) for line in sections[title]] == [[name, it[1]] for name, it in group.items()]


def test_every_help_fits_is_whole_and_uses_the_users_words():
    for words, command in every_command():
        shown = hilo(*words, "--help").out
        assert shown.startswith(" ".join(["Usage: hilo", *words]))
        assert [line for line in shown.splitlines() if len(line) > 80] == []
        assert not re.search(r"<(str|int|path|list)|\[\[|\.\.\.[]}]\.\.\.", shown)
        assert "harness" not in shown.replace("--harness", "").lower()
        if words and hasattr(command, "commands"):
            listed = shown.partition("Commands:\n")[2].partition("\n\n")[0].splitlines()
            assert [line.split()[0] for line in listed] == list(command.commands)
            assert [line for line in listed if line.endswith("...")] == []
