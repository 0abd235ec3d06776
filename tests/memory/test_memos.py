import pytest

from hilo.errors import HiloError
from hilo.memory import memos
from hilo.search.watch import Watch
from tests.support.homes import write_notes


class Blind:
    """A watch of a network folder, which sees no other computer's edits."""

    def __init__(self, tree):
        pass

    def may_have_changed(self):
        return False


def test_a_value_is_kept_until_a_note_or_its_basis_changes_and_only_where_memos_are_in_use(tree):
    write_notes(tree, {"a.md": "one", "b.md": "two"})
    read = []

    def texts(basis=None):
        each = lambda: memos.of_each_note(tree, "text", lambda it: read.append(it) or tree.read(it))  # noqa: E731
        return memos.kept(tree, "texts", each, basis)

    with memos.Memos(Watch).in_use(look=False):
        assert texts() is texts() is not texts("another")
        write_notes(tree, {"b.md": "three"})
        assert texts() == {"a.md": "one", "b.md": "three"} and read == ["a.md", "b.md", "b.md"]
    assert texts() is not texts()


def test_a_writer_looks_at_the_files_and_a_failed_look_is_not_trusted(tree):
    write_notes(tree, {"a.md": "one"})
    tree.take_stock([])
    held = memos.Memos(Blind)

    def listed(look):
        with held.in_use(look=look):
            return sorted(memos.listing(tree).notes)

    listed(look=False)
    write_notes(tree, {"b.md": "two"})
    assert (listed(look=False), listed(look=True)) == (["a.md"], ["a.md", "b.md"])
    tree.memory.rename(tree.root / "away")
    for look in (True, False):
        with pytest.raises(HiloError, match="unavailable"):
            listed(look)
