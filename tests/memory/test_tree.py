import pytest

from hilo.memory.paths import UnsafePathError
from hilo.memory.tree import MAX_NOTE_BYTES, UnreadableNoteError
from tests.support.homes import write_notes


def test_notes_keep_their_real_names(tree):
    names = ["road map.md", "road_map.md", "Q4 [final] & notes.md", "日本/メモ.MD", "a.markdown"]
    write_notes(tree, dict.fromkeys([*names, "logo.png", ".obsidian/x.md"], "x"))
    assert sorted(tree.list().notes) == sorted(names)


def test_both_contents_pages_can_be_reached(tree):
    (tree.root / "MEMORY.md").write_text("root")
    assert tree.read("MEMORY.md") == "root"
    write_notes(tree, {"MEMORY.md": "inner"})
    assert {path: tree.read(path) for path in tree.list().notes} == {"MEMORY.md": "inner", "@root/MEMORY.md": "root"}


@pytest.mark.parametrize(
    "path", ["", "/a.md", "~/a.md", "C:/a.md", "../a.md", "a/../b.md", "a\0.md", "a" * 300 + ".md"]
)
def test_unsafe_paths_are_refused(tree, path):
    with pytest.raises(UnsafePathError):
        tree.read(path)


def test_links_are_reported_and_not_followed(tree, tmp_path):
    (tmp_path / "outside.md").write_text("private")
    (tree.memory / "link.md").symlink_to(tmp_path / "outside.md")
    assert tree.list().notes == {}
    assert "link.md is a symbolic link" in tree.list().problems[0]
    with pytest.raises(UnsafePathError):
        tree.read("link.md")


def test_a_bom_and_crlf_read_as_a_clean_note(tree):
    write_notes(tree, {"a.md": "\ufeff# A\r\n\r\n- b\r\n"})
    assert tree.read("a.md") == "# A\n\n- b\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("é".encode("latin-1"), "not UTF-8"), ("a".encode("utf-16-le"), "not UTF-8"), (None, "is above")],
)
def test_an_unreadable_note_names_its_cause(tree, content, cause):
    write_notes(tree, {"a.md": content or b"x" * (MAX_NOTE_BYTES + 1)})
    with pytest.raises(UnreadableNoteError, match=f"a.md .*{cause}"):
        tree.read("a.md")
