import pytest

from hilo.memory import revisions
from hilo.memory.changes import Change, Draft, LineEvidence
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.repositories import say_in


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- A fact.\n", "---\nproject: web\n---\n- A fact.\n"),
        ("\ufeff- A fact.\r\n", "\ufeff---\r\nproject: web\r\n---\r\n- A fact.\r\n"),
        ("---\ntags: a\n---\nText", "---\ntags: a\nproject: web\n---\nText"),
        ("---\nPROJECT: garden\ntags: a\n---\n", "---\nproject: web\ntags: a\n---\n"),
        ("---\nProse here.\n---\n", "---\nproject: web\n---\n---\nProse here.\n---\n"),
    ],
)
def test_a_label_is_one_field_and_undo_takes_it_off(tree, web, before, after):
    write_notes(tree, {"ops/a.md": before})
    done = hilo("project", "assign", "ops", "web", "--json").json
    assert (done["notes"], tree.read_exact("ops/a.md")) == ({"ops/a.md": "web"}, after)
    assert hilo("project", "assign", "ops/a.md", "web", "--json").json["revision"] is None
    hilo("undo", done["revision"])
    assert tree.read_exact("ops/a.md") == before


def test_general_unlabels_and_bad_input_changes_nothing(tree, web):
    write_notes(tree, {"projects/web/a.md": "- A fact.\n", "MEMORY.md": "# Memory\n"})
    assert "no note or folder" in hilo("project", "assign", "projects/web/a.md", "b.md", "general", code=1).err
    assert "every session" in hilo("project", "assign", "MEMORY.md", "web", code=2).err
    assert "then a project" in hilo("project", "assign", "web", code=2).err
    hilo("project", "assign", "projects/web/a.md", "general")
    assert tree.read("projects/web/a.md") == "---\nproject: general\n---\n- A fact.\n"


def test_labels_are_proposed_from_the_messages_behind_the_lines(home, tree, db, web, api):
    said = {
        "build.md": [(web, "The build uses esbuild."), (web, "Assets go to the CDN.")],
        "facts.md": [(web, "The dev server is on 5173."), (api, "Staging is on 5433.")],
        "people.md": [(web, "The bundle is 2 MB."), (web, "My accountant is called Priya.")],
    }
    (transcripts,) = {say_in(folder, text) for lines in said.values() for folder, text in lines}
    hilo("source", "add", "claude-code", transcripts)
    hilo("capture")
    seq_of = dict(db.execute("SELECT text, seq FROM messages").fetchall())
    changes = [Change(tree.id, path, None, "# Notes\n" + "".join(f"- {it}\n" for _, it in said[path])) for path in said]
    quotes = [LineEvidence(tree.id, path, f"- {it}", seq_of[it], "user", it) for path in said for _, it in said[path]]
    revisions.publish(home, db, Draft("consolidation", "Learnt.", changes, quotes))

    assert hilo("project", "assign").out.splitlines()[:5] == [
        "Said in one project:",
        "  build.md → web (2 of 2 lines)",
        "Mixed, so only moving lines to projects/NAME/ can label them:",
        "  facts.md: web at line 2; api at line 3",
        "  people.md: web at line 2",
    ]
    assert hilo("project", "assign", "--apply", "--json").json["notes"] == {"build.md": "web"}
    assert [it["path"] for it in hilo("project", "assign", "--json").json["proposals"]] == ["facts.md", "people.md"]
