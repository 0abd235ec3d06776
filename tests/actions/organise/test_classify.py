import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.organise import move_notes
from hilo.actions.organise.classify import classify
from hilo.memory import revisions
from hilo.memory.links import linked_notes
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes

TEETH = "# Teeth\n\nThe dentist prescribed medicine.\n"
TAX = "Pay the tax from the bank account.\n"

pytestmark = [pytest.mark.usefixtures("domains"), pytest.mark.agent(semantic=False)]


def classified(*options):
    return hilo("classify", "--json", *options).json


def moves(result):
    return {move["path"]: move["to"] for move in result["moved"]}


def test_only_unfiled_notes_that_clearly_fit_are_moved(tree, files):
    fixed = ["MEMORY.md", "PROFILE.md", "2026-01-02 visit.md", "daily/visit.md", "lessons/visit.md", "misc/INDEX.md"]
    write_notes(tree, dict.fromkeys([*fixed, "teeth.md", "misc/gums.md", "money/braces.md", "health/jaw.md"], TEETH))
    write_notes(tree, {"chess.md": "Rook endings.", "both.md": "The dentist's invoice."})
    write_notes(tree, {"memories/m-3f9a2c1d.md": f"---\nid: m-3f9a2c1d\nsource: doctor dentist\n---\n{TAX}"})
    before = files()

    preview = classified("--dry-run")
    assert files() == before
    result = classified()

    assert moves(result) == {"teeth.md": "health/teeth.md", "memories/m-3f9a2c1d.md": "money/m-3f9a2c1d.md"}
    assert preview == result | {"dry_run": True, "revisions": []}
    assert files() == {moves(result).get(path, path): text for path, text in before.items()}
    assert "both.md stays. It fits health and money alike.\nchess.md stays. No domain fits." in hilo("classify").out
    assert moves(classified("--all")) == {"misc/gums.md": "health/gums.md", "money/braces.md": "health/braces.md"}
    assert classified("--all")["revisions"] == []


def test_meaning_files_a_note_with_no_shared_word_and_nothing_goes_to_a_remote_embedder(home, tree):
    write_notes(tree, {"pills.md": "The physician prescribed antibiotics.", "chess.md": "Practise rook endings."})
    assert classified("--dry-run")["moved"] == []
    with EmbeddingServer() as server:
        make_agent(home, **server.settings)
        assert moves(classified()) == {"pills.md": "health/pills.md"}
        assert server.keys == []


# The folder that each link needs afterwards stands in braces.
TO_THE_NOTE = """\ufeff# Café\r
[a]({health/}my%20teeth.md#gums "title") [b](<{health/}my teeth.md>) [c](./{health/}my%20teeth.md)\r
[![`]`](pic.png)]( {health/}my%20teeth.md ) []({health/}my%20teeth) [ref][r] <a href="{health/}my%20teeth.md">d</a>\r
[[my teeth]] [[My Teeth#Gums|alias]] [[./{health/}my teeth]] [gone](missing.md) [web](https://x.org/my%20teeth.md)\r
`[a](my%20teeth.md)` `[[./my teeth]]` \\[a](my%20teeth.md) my teeth.md\r
\r
```\r
[a](my%20teeth.md) [[./my teeth]]\r
```\r
\r
    [a](my%20teeth.md)\r
\r
> [r]:\r
>   <{health/}my teeth.md#x> 'title'\r
"""
FROM_THE_NOTE = """The dentist, the doctor and their medicine.

![x]({../}files/x%2Dray%20(1).png) [scan]({../}files/scan.pdf?raw=1) [all]({../}files/) <img src='{../}files/scan.pdf'>
[list]({../}list.md) [me](my%20teeth.md#top) [top](#top) [gone](missing.md) [rules]({../}../PROFILE.md) ![[scan.pdf]]
[owed]({../money/}owed.md)

[unused]: {../}list.md
[Priya]: list"""


def as_written(template):
    return "".join(part.rpartition("}")[2] for part in template.split("{"))


def as_mended(template):
    return template.replace("{", "").replace("}", "")


def test_links_to_and_from_a_moved_note_are_mended_and_undo_restores_every_byte(tree, files):
    contents = "- [Teeth](memory/{health/}my%20teeth.md)\n"
    write_notes(tree, {"list.md": as_written(TO_THE_NOTE), "my teeth.md": as_written(FROM_THE_NOTE), "owed.md": TAX})
    write_notes(tree, {"../MEMORY.md": as_written(contents), "../PROFILE.md": "Rules", "pic.png": ""})
    write_notes(tree, {"files/x-ray (1).png": "", "files/scan.pdf": "", "health/eyes.md": "[t](../my%20teeth.md)"})
    before = files()

    assert len(classified()["revisions"]) == 1

    after = files()
    assert after["list.md"] == as_mended(TO_THE_NOTE)
    assert after["health/my teeth.md"] == as_mended(FROM_THE_NOTE)
    assert after["../MEMORY.md"] == as_mended(contents)
    assert after["health/eyes.md"] == "[t](my%20teeth.md)"
    linked = linked_notes(tree, "health/my teeth.md", after["health/my teeth.md"], tree.list().notes)
    assert linked == {"list.md", "PROFILE.md", "money/owed.md"}
    assert [link["target"] for link in hilo("relink", "--json").json["broken"]] == ["missing.md"] * 2
    assert classified("--all")["moved"] == []
    hilo("undo")
    assert files() == before


def test_wiki_links_keep_their_target_when_a_name_becomes_ambiguous(tree, files):
    table = "| a |\n|---|\n| [[{}/visit\\|x]] |\n"
    write_notes(tree, {"memories/visit.md": TEETH, "trips/visit.md": "Rome", "trips/plan.md": "[[visit]]"})
    write_notes(tree, {"list.md": table.format("memories"), "health/list.md": "[[note]] [[trips/visit]]"})
    write_notes(tree, {"memories/note.md": TEETH, "a/note.md": "Other"})

    classified()

    assert files()["list.md"] == table.format("health")
    assert files()["trips/plan.md"] == "[[visit]]"
    assert files()["health/list.md"] == "[[a/note]] [[trips/visit]]"


def test_a_folder_name_is_encoded_as_a_link_needs(tree, files):
    hilo("domain", "add", "Jeux (été)", "Chess")
    write_notes(tree, {"rooks.md": "Chess", "list.md": "[a](rooks.md)"})
    classified()
    assert files()["list.md"] == "[a](Jeux%20%28été%29/rooks.md)"


def test_a_move_that_a_wiki_link_could_not_follow_is_not_made(tree):
    write_notes(tree, {"c#/INDEX.md": "---\ndescription: Dotnet\n---\n", "memories/x.md": "Dotnet"})
    write_notes(tree, {"list.md": "[[memories/x]]"})
    assert classified()["warnings"] == [
        "memories/x.md was not moved. A wiki link in list.md could not be mended. Move it by hand."
    ]


def test_nothing_is_overwritten_and_a_name_that_comes_free_is_used(tree, files):
    write_notes(tree, dict.fromkeys(["a.md", "b.md", "c.md", "memories/C.md", "d.md"], TEETH))
    write_notes(tree, {"health/A.md": "Mine", "health/b.md": b"\xff", "health/d.md": TAX})
    before, preview = files(), classified("--all", "--dry-run")

    result = classified("--all")

    assert (
        moves(result) == moves(preview) == {"c.md": "health/c.md", "health/d.md": "money/d.md", "d.md": "health/d.md"}
    )
    assert files() == {moves(result).get(path, path): text for path, text in before.items()}
    assert sum("is taken" in warning for warning in result["warnings"]) == 3
    assert classified("--all")["moved"] == []


def test_no_credential_is_lost(tree, files):
    key = fake_api_key()
    write_notes(tree, {"holds.md": f"{TEETH}{key}\n", "beside.md": TEETH, "free.md": TEETH})
    write_notes(tree, {"list.md": f"[a](beside.md) {key}\n[b](free.md)\n"})

    ran = hilo("classify")

    assert files()["list.md"] == f"[a](beside.md) {key}\n[b](health/free.md)\n"
    assert key in files()["holds.md"]
    assert "holds.md was not moved" in ran.err and "beside.md was not moved" in ran.err
    assert key not in ran.out + ran.err


def test_a_note_that_became_unreadable_is_reported_and_left_alone(tree, files):
    write_notes(tree, {"teeth.md": TEETH, "list.md": "[a](teeth.md)"})
    hilo("log")
    write_notes(tree, {"list.md": b"[a](teeth.md) \xff"})

    result = classified()

    assert moves(result) == {"teeth.md": "health/teeth.md"}
    assert "list.md is not UTF-8" in result["warnings"][0]
    assert files()["list.md"] == "[a](teeth.md) \udcff"


def test_a_note_edited_while_it_waits_to_be_moved_stays(agent, tree, files):
    write_notes(tree, {"a.md": TEETH, "b.md": TEETH})
    result = classify(View(agent), progress=lambda done, _: done and write_notes(tree, {"a.md": "Chess now"}))
    assert [move.path for move in result.moved] == ["b.md"]
    assert files()["a.md"] == "Chess now"


class Killed(BaseException):
    pass


def test_a_run_that_dies_between_two_files_leaves_no_broken_link_and_is_resumed(agent, tree, files, monkeypatch):
    write_notes(tree, {f"n{number}.md": f"{TEETH}[next](n{(number + 1) % 6}.md)\n" for number in range(6)})
    monkeypatch.setattr(move_notes, "CHUNK", 2)
    write = revisions.write_atomically

    def die_at_the_fourth(file, *rest):
        if file.name == "n3.md" and file.parent.name == "health":
            raise Killed
        write(file, *rest)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(revisions, "write_atomically", die_at_the_fourth)
        classify(View(agent))

    relinked = hilo("relink", "--json").json
    assert (relinked["links"], relinked["broken"]) == (6, [])
    assert list(moves(classified())) == ["n4.md", "n5.md"]
    assert [files()[f"health/n{n}.md"] for n in range(6)] == [f"{TEETH}[next](n{(n + 1) % 6}.md)\n" for n in range(6)]


def test_a_shared_tree_is_filed_alone_and_by_the_default_model(home, tree):
    shared = make_agent(home, embedder_model="/no/such/model").tree_at(home.root / "workspaces" / "shop")
    write_notes(shared, {"teeth.md": TEETH, "../workspace.yaml": "agents: [scout]\n"})
    write_notes(tree, {"teeth.md": TEETH})
    there = ("--workspace", "shop", "--tree", "workspace")
    assert "no domain" in hilo("classify", *there, code=1).err
    hilo("domain", "add", "care", "Dentist and medicine", *there)

    assert moves(classified(*there)) == {"teeth.md": "care/teeth.md"}

    assert "care/teeth.md" in shared.list().notes
    assert "no model weights" in hilo("classify", code=1).err
    assert "teeth.md" in tree.list().notes


def test_a_project_s_notes_stay_in_their_project(agent, tree):
    say(agent, "Hello.", workspace="/srv/web")
    capture(agent)
    labelled = {"projects/web/teeth.md": TEETH, "memories/m-3f9a2c1d.md": f"---\nproject: web\n---\n{TAX}"}
    write_notes(tree, labelled | {"projects/unknown/gums.md": TEETH})
    assert moves(classified("--all")) == {"projects/unknown/gums.md": "health/gums.md"}
