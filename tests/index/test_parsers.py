import sys

import pytest

from hilo.index import parsers
from hilo.index.parsing import parse, read_note
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes

NOTES = {f"{number}.md": f"# Shop\n\n- Order {number} is late\n" for number in range(7)}


@pytest.fixture
def tree(agent, monkeypatch):
    monkeypatch.setattr(parsers, "_BATCHES_A_START", 1)
    monkeypatch.setattr(parsers, "_BATCH_NOTES", 2)
    monkeypatch.setattr(parsers.os, "cpu_count", lambda: 3)
    write_notes(agent.tree, NOTES | {"4.md": f"- The key is {fake_api_key()}\n", "2.md": "not\0text"})
    return agent.tree


def one_by_one(tree):
    return [parse(path, *read_note(tree, path)) for path in NOTES]


def test_other_processes_give_the_same_notes_in_the_same_order(tree, monkeypatch):
    here = []
    monkeypatch.setattr(parsers, "parse", lambda path, *rest: here.append(path) or parse(path, *rest))
    assert list(parsers.parsed_notes(tree, list(NOTES))) == one_by_one(tree)
    assert here == ["0.md", "1.md"]


@pytest.mark.parametrize("script", [None, "exit 1", f'echo Welcome; exec {sys.executable} "$@"'])
def test_the_work_of_a_parser_that_fails_is_done_without_it(tree, monkeypatch, tmp_path, script):
    if script:
        (tmp_path / "python").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "python").chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert list(parsers.parsed_notes(tree, list(NOTES))) == one_by_one(tree)
