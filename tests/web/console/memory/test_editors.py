"""Correcting a line, editing a note and adding a memory."""

import pytest

from hilo.actions.notes.revise import MAX_REVISED_CHARS
from hilo.memory.tree import Tree
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes
from tests.support.pages import texts_of
from tests.support.shares import shop  # noqa: F401

NOTE = "# Shop\n\n- 2026-03-02: Staging is on port 8100.\n- Ana does the books.\n"


def undone(page):
    return page.follow("Undo").press("Confirm")


def test_a_corrected_line_keeps_the_files_style_and_can_be_undone(tree, note, set_clock):
    set_clock("2026-05-01T09:00Z")
    write_notes(tree, {"shop.md": (before := "\ufeff" + NOTE.replace("\n", "\r\n"))})
    editor = note("shop.md").follow("Change line 3")
    assert editor.fields["text"] == "Staging is on port 8100."
    assert "says that already" in editor.press("Save").text
    saved = editor.press("Save", text="Staging is on port 8200.")
    assert saved.url.path.endswith("/memory/note") and "Corrected shop.md:3." in saved.text
    assert tree.read_exact("shop.md") == before.replace("03-02", "05-01").replace("8100", "8200")
    undone(saved)
    assert tree.read_exact("shop.md") == before


def test_a_line_of_a_diff_is_found_wherever_it_has_gone(agent, tree, visit):
    say(agent, "We decided to fire the kiln on Mondays.")
    diff = visit(f"runs/{hilo('consolidate', '--json').json['run']}")
    line = next(it for it in tree.read("decisions.md").split("\n") if "kiln" in it)
    name = f"Correct decisions.md:{tree.read('decisions.md').splitlines().index(line) + 1}"
    write_notes(tree, {"decisions.md": f"- One.\n{line}\n" + "- Other.\n" * 9})
    assert "Correct decisions.md:2" in diff.follow(name).text
    write_notes(tree, {"decisions.md": "- One.\n" * 9, "kiln.md": f"{line}\n"})
    saved = diff.follow(name).press("Save", text="The kiln is fired on Fridays.")
    assert saved.url.path == diff.url.path and "Fridays" in tree.read("kiln.md")
    assert "has been changed or removed since" in diff.follow(name).text


@pytest.mark.parametrize("link", ["Edit", "Change line 4"])
def test_a_stale_save_is_refused_also_after_back_and_the_typing_is_kept(tree, note, link):
    write_notes(tree, {"shop.md": NOTE})
    editor = note("shop.md").follow(link)
    write_notes(tree, {"shop.md": (newer := NOTE + "- Ben packs.\n")})
    refused = editor.press("Save", text="My own words.")
    assert refused.status == 409 and "Ben packs." in refused.text and refused.fields["text"] == "My own words."
    back = editor.again()
    assert back.fields["text"] == "My own words." and back.press("Save").status == 409
    assert tree.read("shop.md") == newer
    assert refused.press("Save").status == 200 and "My own words." in tree.read("shop.md")

    editor = note("shop.md").follow("Edit")
    (tree.memory / "shop.md").unlink()
    assert editor.press("Save", text="Typed in vain.").fields["shown"] == "Typed in vain."
    assert editor.again().fields["shown"] == "Typed in vain."


def test_editing_a_note_keeps_its_credential_and_takes_no_new_one(tree, note):
    key = fake_api_key()
    write_notes(tree, {"shop.md": f"{NOTE}- key: {key}\n", "long.md": "word " * (MAX_REVISED_CHARS // 4)})
    editor = note("shop.md").follow("Edit")
    assert key not in editor.html
    assert "holds a credential" in editor.press("Save", text=f"{editor.fields['text']}\n- new: {key}").text
    editor.press("Save", text=editor.fields["text"].replace("Ana", "Eva").replace("\n", "\r\n"))
    assert tree.read_exact("shop.md") == f"{NOTE.replace('Ana', 'Eva')}- key: {key}\n"
    assert "in your editor" in note("long.md").follow("Edit").text


def test_a_workspaces_line_is_corrected_there_and_undone(home, shop, note):  # noqa: F811
    write_notes(shared := Tree(home.root / "workspaces/shop"), {"shop.md": NOTE})
    saved = note("shop.md", tree=shared.id).follow("Change line 4").press("Save", text="Eva does the books.")
    assert "- Eva does the books.\n" in shared.read("shop.md")
    undone(saved)
    assert shared.read("shop.md") == NOTE


def test_a_memory_is_added_to_its_project_once_and_can_be_edited_and_undone(tree, visit, project):
    project("shop")
    form = visit("memory").follow("Add a memory")
    assert form.press("Remember", text="?!").fields["text"] == "?!"
    saved = form.press("Remember", text="Rex guards the yard.", project="shop", kind="decision")
    ((path, text),) = texts_of(tree).items()
    assert "kind: decision" in text and "project: shop" in text
    twin = visit("memory/add").press("Remember", text="Rex guards the yard.", project="shop")
    assert "says that already" in twin.text and len(texts_of(tree)) == 1
    second = twin.press("Save it anyway")
    assert len(texts_of(tree)) == 2
    undone(second)
    assert list(texts_of(tree)) == [path]

    editor = saved.follow("Edit")
    assert editor.fields["text"] == "Rex guards the yard."
    assert "Saved lessons/" in editor.press("Save", text="Never pat Rex.", kind="lesson").text
    visit("memory/add").press("Remember", text="Use pnpm.", project="shop", kind="instruction")
    assert tree.read("projects/shop/INSTRUCTIONS.md").endswith("- Use pnpm.\n")


def test_the_way_back_never_leaves_the_console_and_a_wrong_address_is_refused(tree, visit):
    write_notes(tree, {"shop.md": NOTE})
    for back in ("//other.example/x", "http://other.example/agents/scout/memory", "javascript:alert(1)"):
        editor = visit("memory/line", path="shop.md", lines="4", back=back)
        assert next(it for it in editor.links if it.name == "Cancel").attributes["href"].startswith("/agents/scout/")
    for query in ({}, {"lines": "9"}, {"lines": "4-3"}, {"lines": "0"}, {"lines": "4", "key": "9" * 19}):
        assert visit("memory/line", path="shop.md", **query).status == 400


def test_a_second_try_corrects_the_line_that_was_opened_and_not_its_number(tree, visit):
    write_notes(tree, {"shop.md": NOTE})
    editor = visit("memory", q="books").follow("Correct shop.md:4")
    write_notes(tree, {"shop.md": (newer := NOTE.replace("- Ana", "- Ben packs.\n- Ana"))})
    editor.press("Save", text="Eva does the books.").press("Save")
    assert tree.read("shop.md") == newer.replace("Ana", "Eva")
