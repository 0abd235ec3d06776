import pytest

from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes
from tests.support.turns import notes_of

TABLE = "| a | b |\n|---|---|\n"


@pytest.mark.parametrize(
    ("note", "lines", "left", "taken"),
    [
        ("- a\n- b\n  wrapped\n  - c\n- d\n", "3", "- a\n- d\n", "- b\n  wrapped\n  - c\n"),
        ("- a\n  - b\n  - c\n", "2", "- a\n  - c\n", "- b\n"),
        ("One.\n\nTwo\nlines.\n\nThree.\n", "4", "One.\n\nThree.\n", "Two\nlines.\n"),
        (f"{TABLE}| 1 | 2 |\n| 3 | 4 |\n", "4", f"{TABLE}| 1 | 2 |\n", f"{TABLE}| 3 | 4 |\n"),
        ("One.\n\n```\nmake\nrun\n```\n", "4", "One.\n", "```\nmake\nrun\n```\n"),
        ("\ufeff- a\r\n- b\r\n- c\r\n", "1-2", "\ufeff- c\r\n", "- a\n- b\n"),
        ("- a\n- See [Ana](people/ana.md).", "2", "- a\n", "- See [Ana](../../people/ana.md).\n"),
    ],
)
def test_whole_blocks_move_and_an_undo_puts_them_back(tree, web, note, lines, left, taken):
    write_notes(tree, {"setup.md": note, "people/ana.md": "# Ana\n"})
    done = hilo("project", "move", f"setup.md:{lines}", "web", "--json").json
    assert tree.read_exact("setup.md") == left
    assert tree.read("projects/web/setup.md") == f"# Setup for web\n\n{taken}"
    assert "(setup.md)" in tree.read("projects/web/INDEX.md")
    hilo("undo", done["revision"], "--yes")
    assert tree.read_exact("setup.md") == note and len(notes_of(tree)) == 2


def test_a_moved_line_keeps_its_source_and_is_found_in_its_new_project(agent, web, api):
    say(agent, "We decided to fire the kiln on Mondays.")
    hilo("consolidate")
    for project in ("web", "api", "general"):
        (hit,) = hilo("search", "kiln", "--scope", "knowledge", "--json").json["hits"]
        hilo("project", "move", f"{hit['path']}:{hit['start_line']}", project)
        (hit,) = hilo("search", "kiln", "--scope", "knowledge", "--json").json["hits"]
        assert (hit["project"] or "general", hit["source"]) == (project, "owner")


def test_instructions_stay_instructions_and_a_memory_keeps_its_note(tree, web):
    hilo("remember", "--profile", "Always use pnpm.")
    assert "Nothing was changed" in hilo("project", "move", "PROFILE.md:3", "web", "--dry-run").out
    hilo("project", "move", "PROFILE.md:3", "web")
    assert "pnpm" in tree.read("projects/web/INSTRUCTIONS.md") and "pnpm" not in tree.read("PROFILE.md")
    hilo("project", "move", "projects/web/INSTRUCTIONS.md:3", "general")
    assert "pnpm" in tree.read("PROFILE.md")
    memory = hilo("remember", "Rex guards the yard.", "--json").json
    hilo("project", "move", memory["id"], "web")
    assert "project: web\n" in tree.read(memory["path"])


def test_a_line_goes_to_no_note_that_bears_another_label(tree, web, api):
    notes = {"a.md": "---\nproject: api\n---\n- One.\n- Two.\n", "Projects/Web/a.md": "---\nproject: api\n---\n- x\n"}
    write_notes(tree, notes)
    assert hilo("project", "move", "a.md:5", "web", "--json").json["path"] == "Projects/Web/facts.md"
    assert hilo("project", "move", "a.md:4", "general", "--json").json["path"] == "facts.md"


@pytest.mark.parametrize(
    ("place", "cause"),
    [("a.md:1", "state nothing"), ("a.md:3", "credential"), ("a.md:9", "no such lines"), ("MEMORY.md:1", "contents")],
)
def test_what_cannot_move_is_refused(tree, web, place, cause):
    write_notes(tree, notes := {"a.md": f"# A\n\n- key: {fake_api_key()}\n", "MEMORY.md": "- [A](a.md)\n"})
    assert cause in hilo("project", "move", place, "web", code=None).err
    assert {path: tree.read_exact(path) for path in tree.list().notes} == notes
