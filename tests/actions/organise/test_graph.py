import sqlite3
from contextlib import closing

import pytest

from hilo.actions.organise.relink import relink, whole_graph
from hilo.home import locks
from hilo.index import graph_cache
from hilo.index.graph_cache import graph_file
from hilo.index.snapshot import snapshot_file
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes

pytestmark = pytest.mark.agent(semantic=False)

NOTES = {
    "MEMORY.md": "[a](a.md) [b](work/b.md) [c](work/c.md) [d](d.md) [e](e.md)",
    "a.md": "---\ntitle: 'Alpha'\n---\n[b](work/b.md#top) [[B]] [me](a.md) `[[d]]` [gone](gone.md) [[nowhere]]",
    "work/b.md": "# Beta\n[[c]] and [back][a]\n\n[a]: ../a.md",
    "work/c.md": "- Gamma: [d](../d.md)",
    "d.md": "Delta",
    "e.md": "Epsilon",
    "alone.md": "",
}


@pytest.fixture(autouse=True)
def notes(tree):
    write_notes(tree, NOTES)


def around(path):
    return {it["path"]: it["relations"] for it in hilo("graph", path, "--json").json["neighbours"]}


def way(*ends):
    return [step["path"] for step in hilo("graph", *ends, "--json").json["steps"]]


def relinked(*options):
    return hilo("relink", "--json", *options).json


def pairs(edges):
    return [(edge["source"], edge["target"]) for edge in edges]


def test_hubs_and_neighbours(agent):
    hubs = hilo("graph", "--limit", "2", "--json").json
    assert [list(hub.values()) for hub in hubs["hubs"]] == [["work/b.md", "Beta", 1, 2, 0], ["a.md", "Alpha", 1, 1, 0]]
    assert around("memory/a.md") == {"work/b.md": ["link out", "link in"], "MEMORY.md": ["link in"]}
    shown = hilo("graph", "work/b.md")
    assert "link out, link in" in shown.out and "written links only" in shown.err
    assert "Did you mean work/b.md?" in hilo("graph", "b.md", code=1).err
    assert "leads out" in hilo("graph", "../a.md", code=1).err
    assert {node.path for node in whole_graph(View(agent)).nodes} == set(NOTES)


def test_a_path_takes_a_contents_page_only_if_it_must():
    assert way("d.md", "a.md") == ["d.md", "work/c.md", "work/b.md", "a.md"]
    assert way("a.md", "e.md") == ["a.md", "MEMORY.md", "e.md"]
    assert way("a.md", "a.md") == ["a.md"]
    assert "No path" in hilo("graph", "a.md", "alone.md").out


def test_relink_reports_what_changed_and_edits_nothing(tree, files):
    preview = relinked("--dry-run")
    assert not tree.runtime.exists()
    assert relinked() == preview | {"dry_run": False}
    assert len(preview["added"]) == 9
    assert [link["target"] for link in preview["broken"]] == ["gone.md", "nowhere"]
    assert files() == NOTES

    write_notes(tree, {"gone.md": "Back"})
    (tree.memory / "e.md").unlink()
    assert around("gone.md") == {"a.md": ["link in"]}
    assert "e.md" not in around("MEMORY.md")
    saved = graph_file(tree).read_bytes()
    assert "would add 1 edge and remove 1" in hilo("relink", "--dry-run").out
    assert graph_file(tree).read_bytes() == saved
    result = relinked()
    assert (pairs(result["added"]), pairs(result["removed"])) == ([("a.md", "gone.md")], [("MEMORY.md", "e.md")])
    assert "Added 0 edges and removed 0" in hilo("relink").out


def test_an_interrupted_relink_goes_on_where_it_stopped(agent, monkeypatch):
    monkeypatch.setattr(graph_cache, "CHUNK", 2)

    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        relink(View(agent), progress=interrupt)

    result = relinked()
    assert (result["notes_read"], len(result["added"])) == (len(NOTES) - 4, 9)


@pytest.mark.parametrize(
    "damage", [lambda it: b"rubbish" * 99, lambda it: it[:5000], lambda it: it.replace(b"work/b.md", b"work/c.md")]
)
def test_a_damaged_graph_is_rebuilt(tree, damage):
    expected = around("a.md")
    graph_file(tree).write_bytes(damage(graph_file(tree).read_bytes()))
    assert around("a.md") == expected
    assert relinked()["notes_read"] == 0


def test_the_graph_answers_while_the_index_is_being_written(tree):
    tree.runtime.mkdir()
    with locks.hold(tree.runtime / "index.lock", "indexing"):
        assert "work/b.md" in around("a.md")
    assert not graph_file(tree).exists()


def test_the_graph_keeps_no_credential_or_purged_text(tree):
    write_notes(tree, {"d.md": f"# {(key := fake_api_key())}", "e.md": "# Zanzibar Quux", "bad.md": b"\xff"})
    shown = hilo("graph", "MEMORY.md")
    assert "bad.md is not UTF-8" in shown.err
    assert key not in shown.out and key.encode() not in graph_file(tree).read_bytes()
    assert b"Zanzibar" in graph_file(tree).read_bytes()

    hilo("purge", "--yes", stdin="Zanzibar Quux")

    assert "Zanzibar" not in hilo("graph", "MEMORY.md").out
    assert b"Zanzibar" not in graph_file(tree).read_bytes()


def test_similar_notes_come_from_the_index_and_are_never_stale(home, tree):
    make_agent(home)
    front = "---\nkind: fact\nsource: owner\ndate: 2026-03-09\n---\n"
    facts = {
        "dog.md": "Our dog is walked every morning.",
        "pup.md": "We walk the puppy daily.",
        "vat.md": "VAT is due.",
    }
    write_notes(tree, {path: front + fact for path, fact in facts.items()})
    assert "no vectors" in relinked()["notice"]

    hilo("index")
    assert around("dog.md") == {"pup.md": ["similar"]}
    assert way("pup.md", "dog.md") == ["pup.md", "dog.md"]
    assert ("dog.md", "pup.md") in pairs(relinked()["added"])

    write_notes(tree, {"pup.md": "The VAT return is due."})
    assert around("dog.md") == {}
    assert "1 changed note" in relinked()["notice"]
    hilo("index")
    assert around("pup.md") == {"vat.md": ["similar"]}

    graph_file(tree).unlink()
    with closing(sqlite3.connect(snapshot_file(tree))) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'vectors'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with snapshot_file(tree).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert "index is damaged" in relinked()["notice"]
