import shutil

import pytest

from hilo.capture.projects import of_folder
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes

NOTES = {
    "MEMORY.md": "# Memory\n\n- [Projects](projects/INDEX.md)\n",
    "projects/INDEX.md": "# Projects\n\n- [web](web/INDEX.md)\n- [api](api/INDEX.md)\n",
    "projects/web/INDEX.md": "# web\n\n- [Rules](INSTRUCTIONS.md)\n- [Deploys](deploy.md)\n",
    "projects/web/INSTRUCTIONS.md": "# Rules\n\n- Sign commits.\n- Use pnpm.\n",
    "projects/web/deploy.md": "---\ntags: ops\n---\n- Deploys go through [staging](../api/deploy.md).\n",
    "projects/api/INDEX.md": "# api\n\n- [Rules](INSTRUCTIONS.md)\n",
    "projects/api/INSTRUCTIONS.md": "# Rules\n\n- Sign commits.\n",
    "projects/api/deploy.md": "- Staging listens on 5433.\n",
    "memories/port.md": "\ufeff---\r\nProject: web\r\n---\r\nSee [[projects/web/deploy]].\r\n",
}


def files(tree):
    return {str(it.relative_to(tree.memory)): it.read_bytes().decode() for it in tree.memory.rglob("*.md")}


def names():
    return sorted(it["name"] for it in hilo("project", "list", "--all", "--json").json["projects"])


def test_a_rename_moves_every_trees_notes_keeps_identity_and_can_be_undone(home, tree, db, web, api):
    write_notes(tree, NOTES)
    write_notes(other := make_agent(home, "zed").tree, {"projects/web/a.md": "- A fact.\n"})
    assert hilo("project", "rename", "web", "shop", "--dry-run", "--json").json["notes_moved"] == 4
    assert files(tree) == NOTES

    revision = hilo("project", "rename", web, "shop", "--json").json["revision"]
    now = files(tree)
    assert now["projects/INDEX.md"] == "# Projects\n\n- [shop](shop/INDEX.md)\n- [api](api/INDEX.md)\n"
    assert now["projects/shop/INDEX.md"].startswith("# shop\n")
    assert now["memories/port.md"] == "\ufeff---\r\nproject: shop\r\n---\r\nSee [[projects/shop/deploy]].\r\n"
    assert not (tree.memory / "projects/web").exists()
    assert list(files(other)) == ["projects/shop/a.md"]
    assert of_folder(db, str(web)).name == "shop"
    assert "In the notes of the agent zed:" in hilo("diff", revision, "-a", "scout").out

    hilo("undo", revision)
    assert (files(tree), list(files(other)), names()) == (NOTES, ["projects/web/a.md"], ["api", "web"])


def test_a_merge_joins_notes_of_one_name_and_can_be_undone(tree, db, web, api):
    write_notes(tree, NOTES)
    revision = hilo("project", "merge", "web", "api", "--json").json["revision"]
    now = files(tree)
    assert now["projects/INDEX.md"] == "# Projects\n\n- [api](api/INDEX.md)\n"
    assert now["projects/api/INSTRUCTIONS.md"] == "# Rules\n\n- Sign commits.\n- Use pnpm.\n"
    assert now["projects/api/INDEX.md"] == "# api\n\n- [Rules](INSTRUCTIONS.md)\n- [Deploys](web/deploy.md)\n"
    assert now["projects/api/web/deploy.md"].endswith("[staging](../deploy.md).\n")
    assert (names(), of_folder(db, str(web)).name) == (["api"], "api")

    hilo("undo", revision)
    assert (files(tree), names(), of_folder(db, str(web)).name) == (NOTES, ["api", "web"], "web")


def test_a_name_that_was_given_up_can_be_taken_and_undo_never_gives_it_twice(db, web, api):
    first = hilo("project", "rename", "web", "shop", "--json").json["revision"]
    second = hilo("project", "rename", "api", "web", "--json").json["revision"]
    assert of_folder(db, str(api)).name == "web"
    assert "renamed or merged since" in hilo("undo", first, code=1).err
    hilo("undo", second)
    hilo("undo", first)
    assert names() == ["api", "web"]


def test_a_note_with_a_credential_stays_and_keeps_its_project(tree, web):
    write_notes(tree, notes := {"projects/web/keys.md": f"- The key is {fake_api_key()}\n"})
    assert "keys.md stays" in hilo("project", "rename", "web", "shop").err
    assert files(tree) == notes
    assert hilo("project", "list", "--json").json["projects"][0]["notes"] == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["rename", "web", "API"], "hilo project merge web api"),
        (["rename", "web", "../up"], "cannot be a project's name"),
        (["rename", "web", "General"], "cannot be a project's name"),
        (["rename", "wbe", "shop"], "Did you mean web?"),
        (["merge", "web", "WEB"], "one project already"),
    ],
)
def test_bad_input_changes_nothing(agent, db, words, cause):
    assert [of_folder(db, f"/srv/{it}").name for it in ("web", "api")] == ["web", "api"]
    assert cause in hilo("project", *words, code=2).err


def test_a_purged_name_leaves_the_project_tables_and_the_folder_is_still_one_project(home, agent, db, web):
    folder = web.rename(web.with_name("heronwood-shop"))
    of_folder(db, str(folder))
    hilo("project", "rename", "web", "heronwood-shop")
    hilo("purge", "--yes", stdin="heronwood")
    before = of_folder(db, str(folder))
    assert of_folder(db, str(shutil.copytree(folder, web.with_name("heronwood-2")))) == before
    assert b"heronwood" not in home.database_file.read_bytes()
