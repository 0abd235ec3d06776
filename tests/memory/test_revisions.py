import errno

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.actions.notes.read import read_note
from hilo.actions.notes.search import search
from hilo.memory import revisions
from hilo.memory.changes import Change, Draft
from hilo.memory.history import ledger
from hilo.memory.view import View
from hilo.text import lines
from hilo.text.lines import plain
from tests.support.homes import make_agent, write_notes
from tests.support.turns import notes_of

OLD = {"a.md": b"old a\n", "c.md": b"old c\n"}
NEW = {"a.md": b"new a\n", "b/b.md": b"new b\n"}


class Killed(BaseException):
    pass


@pytest.fixture
def draft(tree):
    write_notes(tree, OLD)
    changes = [("a.md", "old a\n", "new a\n"), ("b/b.md", None, "new b\n"), ("c.md", "old c\n", None)]
    return Draft("test", "", [Change(tree.id, *change) for change in changes])


@pytest.fixture
def interrupted(home, db, draft, monkeypatch):
    def publish(at_move, error=None):
        real, moves = revisions._move, iter(range(100))

        def move(*arguments):
            if next(moves) == at_move:
                raise error or Killed
            real(*arguments)

        with monkeypatch.context() as patch, pytest.raises(type(error) if error else Killed):
            patch.setattr(revisions, "_move", move)
            revisions.publish(home, db, draft)

    return publish


def test_a_revision_changes_the_files_and_records_earlier_hand_edits(home, db, tree, draft):
    revisions.publish(home, db, draft)
    assert notes_of(tree) == NEW
    assert [tuple(row) for row in db.execute("SELECT author, state FROM revisions")] == [
        ("hand", "applied"),
        ("test", "applied"),
    ]
    assert ledger.known_notes(db, tree) == {path: text.decode() for path, text in NEW.items()}


@pytest.mark.parametrize("at_move", range(3))
def test_a_reader_finishes_a_revision_that_was_cut_off(interrupted, agent, at_move):
    interrupted(at_move)
    assert read_note(View(agent), "b/b.md").text == "new b"
    assert notes_of(agent.tree) == NEW


def test_search_recovers_first(interrupted, home):
    interrupted(1)
    assert search(View(make_agent(home, semantic=False)), "old").hits == []


def test_recovery_takes_a_revision_back_rather_than_overwrite_a_hand_edit(interrupted, home, db, tree):
    interrupted(2)
    write_notes(tree, {"c.md": "mine\n"})
    revisions.recover(home, db, [tree.id])
    assert notes_of(tree) == OLD | {"c.md": b"mine\n"}
    assert db.execute("SELECT state FROM revisions WHERE author = 'test'").fetchone()[0] == "reverted"


def test_a_full_disk_leaves_the_tree_wholly_old(interrupted, tree):
    interrupted(1, OSError(errno.ENOSPC, "No space left on device"))
    assert notes_of(tree) == OLD


@pytest.mark.parametrize("edit", [{"b/b.md": "mine\n"}, {"c.md": "mine\n"}, {"a.md": b"\xff not text"}])
def test_a_conflict_changes_nothing(home, db, tree, draft, edit):
    write_notes(tree, edit)
    before = notes_of(tree)
    with pytest.raises(revisions.ConflictError):
        revisions.publish(home, db, draft)
    assert notes_of(tree) == before


def test_a_files_mode_is_kept(home, db, tree, draft):
    tree.file("a.md").chmod(0o640)
    revisions.publish(home, db, draft)
    assert tree.file("a.md").stat().st_mode & 0o777 == 0o640


@given(st.text("ab \r\n\u2028", min_size=1), st.booleans())
def test_untouched_text_keeps_its_bytes(text, has_bom):
    original = "\ufeff" * has_bom + text
    assert lines.in_style_of(original, plain(original)) == original
