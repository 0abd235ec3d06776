"""Forgetting and moving."""

from hilo.consolidate import handovers
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.pages import texts_of

NOTES = {"a.md": "# A\n\n- My accountant is called Priya Nair.\n- Ben packs.\n", "b.md": "- Rex guards the yard.\n"}


def test_a_hit_is_forgotten_as_previewed_and_restored(tree, visit):
    write_notes(tree, NOTES)
    found = visit("memory", q="accountant")
    preview = found.follow("Forget a.md:3")
    assert "-- My accountant is called Priya Nair." in preview.text and texts_of(tree) == NOTES
    write_notes(tree, {"b.md": (copy := NOTES["b.md"] + "- My accountant is called Priya Nair.\n")})
    assert preview.press("Forget it").status == 409 and "Priya" in tree.read("a.md")

    after = found.follow("Forget a.md:3").press("Forget it")
    assert after.url.params["q"] == "accountant" and "Priya" not in after.text + "".join(texts_of(tree).values())
    assert "had forgotten" in visit("memory/add").press("Remember", text="My accountant is called Priya Nair.").text
    assert "Priya" in visit("memory/forgotten").text
    assert "Restored." in after.follow("Undo").press("Restore").text
    assert texts_of(tree) == NOTES | {"b.md": copy}


def test_forgetting_a_memorys_text_takes_its_note_and_leads_to_the_list(tree, note):
    memory = hilo("remember", "Rex guards the yard.", "--json").json
    after = note(memory["path"]).follow("Change line").follow("Forget").press("Forget it")
    assert (after.status, after.url.path, texts_of(tree)) == (200, "/agents/scout/memory", {})


def test_a_line_is_moved_as_previewed_and_taken_back(tree, note, project):
    project("shop")
    write_notes(tree, NOTES)
    form = note("a.md", lines="4").follow("Move a.md:4")
    assert "general already" in form.press("Preview", project="general").text
    preview = form.press("Preview", project="shop")
    assert "projects/shop/a.md" in preview.text and texts_of(tree) == NOTES
    write_notes(tree, {"projects/shop/a.md": "- Eva sells.\n"})
    assert preview.press("Move to shop").status == 409

    moved = form.press("Preview", project="shop").press("Move to shop")
    assert tree.read("projects/shop/a.md") == "- Eva sells.\n- Ben packs.\n" and "Ben" not in tree.read("a.md")
    moved.follow("Undo").press("Confirm")
    assert texts_of(tree) == NOTES | {"projects/shop/a.md": "- Eva sells.\n"}

    note("b.md").follow("Move the note").press("Preview", project="shop").press("Move to shop")
    assert tree.read("b.md").startswith("---\nproject: shop\n---\n")


def test_a_later_preview_finds_the_copies_that_have_come_since(agent, db, tree, note):
    write_notes(tree, NOTES)
    editor = note("a.md").follow("Change line 3")
    assert "handover" not in editor.follow("Forget").text
    said = "- My accountant is called Priya Nair.\n"
    write_notes(tree, {"deep/c.md": f"- Ida bakes.\n{said}"})
    handovers.add(db, "scout", handovers.Handover("c1", None, f"## Open\n{said}", False, "2026-01-01T00:00Z"), "live")
    preview = editor.follow("Forget")
    assert "deep/c.md" in preview.text and "1 handover" in preview.text
    preview.press("Forget it")
    assert "Priya" not in repr((texts_of(tree), handovers.texts(db, ["scout"])))
