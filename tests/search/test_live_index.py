import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path

import pytest

from hilo import clock
from hilo.home import locks
from hilo.index.embedders import embedder_for
from hilo.index.indexer import freshness, refresh
from hilo.index.snapshot import snapshot_file
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.tree import Tree
from hilo.search.searcher import Searcher
from tests.support.homes import make_agent, write_notes

NOTES = {"a.md": "- tea in Oslo\n", "b.md": "- tea in Lima\n- the accountant\n"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify")


@pytest.fixture(params=[False, True], ids=["listing", "watching"])
def searcher(request, tree, embedder):
    write_notes(tree, NOTES)
    refresh(tree, embedder)
    with closing(Searcher(tree, embedder, watch=request.param)) as searcher:
        assert searcher.search("tea").mode == "hybrid"
        yield searcher


def found(searcher, query="tea"):
    return sorted((hit.path, hit.start_line) for hit in searcher.search(query).hits)


def test_deleted_edited_and_new_notes_before_and_after_indexing(searcher, tree, embedder):
    (tree.memory / "a.md").unlink()
    write_notes(tree, {"b.md": "# Title\n\n" + NOTES["b.md"], "new/deep/c.md": "tea"})
    (tree.root / "PROFILE.md").write_text("- tea at five")
    for _ in range(2):
        assert found(searcher) == [("PROFILE.md", 1), ("b.md", 3), ("new/deep/c.md", 1)]
        assert found(searcher, "Oslo") == []
        assert found(searcher, "bookkeeper") == [("b.md", 4)]  # its vector outlives the edit around it
        refresh(tree, embedder)


def test_every_write_is_seen_at_once_even_with_the_same_size_and_time(searcher, tree):
    for number in range(10, 25):
        write_notes(tree, {"new/a.md": f"code {number}"})
        os.utime(tree.memory / "new/a.md", (0, 0))
        assert [hit.text for hit in searcher.search("code").hits] == [f"code {number}"]


def test_folders_that_move_or_are_replaced(searcher, tree):
    write_notes(tree, {"x/y/c.md": "plum"})
    assert found(searcher, "plum") == [("x/y/c.md", 1)]
    (tree.memory / "x").rename(tree.memory / "z")
    assert found(searcher, "plum") == [("z/y/c.md", 1)]
    shutil.rmtree(tree.root)
    assert found(searcher) == []
    write_notes(tree, {"d.md": "tea"})
    assert found(searcher) == [("d.md", 1)]


@pytest.mark.parametrize("watch", [False, True], ids=["listing", "watching"])
def test_a_shared_tree_on_an_absent_disk_costs_only_its_own_hits_until_it_is_back(home, tree, tmp_path, watch):
    shared, disk, away = Tree(home.root / "workspaces" / "shop"), tmp_path / "disk", tmp_path / "away"
    write_notes(tree, {"own.md": "- tea in Oslo\n"})
    away.mkdir()
    (away / "team.md").write_text("- tea in Lima\n")
    shared.root.mkdir(parents=True)
    shared.memory.symlink_to(disk)

    with closing(Searcher(tree, None, watch=watch)) as searcher:
        without = searcher.search("tea", shared=[shared])
        away.rename(disk)
        again = searcher.search("tea", shared=[shared])

    assert [hit.path for hit in without.hits] == ["own.md"]
    assert f"The notes in {shared.memory} are unavailable" in without.notice
    assert len(again.hits) == 2 and "unavailable" not in again.notice


def test_the_agents_own_absent_notes_are_an_error_and_no_empty_result(searcher, tree, tmp_path):
    tree.memory.rename(tmp_path / "away")
    tree.memory.symlink_to(tmp_path / "disk")
    for _ in range(2):
        with pytest.raises(NotesUnavailableError, match="Mount that disk"):
            searcher.search("tea")

    (tmp_path / "away").rename(tmp_path / "disk")
    assert len(found(searcher)) == 2


def test_a_fresh_note_without_a_vector_can_come_first(searcher, tree):
    write_notes(tree, {"c.md": "- tea with milk in Quito"})
    result = searcher.search("tea Quito")
    assert (result.hits[0].path, result.notice) == (
        "c.md",
        "Keywords only for 1 of 4 passages. Run `hilo index -a scout`.",
    )


def test_a_credential_in_a_query_is_not_sent(searcher, server):
    secret = os.urandom(12).hex() + "Zq"
    searcher.search(f"where did I use this? my password is {secret}")
    assert server.texts[-1].startswith("where did I use this?")
    assert secret not in server.texts[-1]


def test_a_search_that_overlaps_closing_still_answers(searcher):
    searcher.close()
    assert (searcher.search("tea").mode, len(found(searcher))) == ("hybrid", 2)


@on_linux
def test_a_watching_searcher_lists_the_files_only_after_a_change(tree, monkeypatch):
    write_notes(tree, {"b.md": "coffee"})
    listings, real = [], Tree.list
    monkeypatch.setattr(Tree, "list", lambda self: listings.append(self) or real(self))
    with closing(Searcher(tree, None, watch=True)) as searcher, closing(Searcher(tree, None, watch=True)) as other:
        assert [found(searcher), found(searcher), found(other), len(listings)] == [[], [], [], 2]
        write_notes(tree, {"a.md": "tea"})
        assert [found(searcher), found(other)] == [[("a.md", 1)]] * 2
        other.close()
        write_notes(tree, {"a.md": "milk"})
        assert found(searcher) == []


@on_linux
def test_fifty_watching_searchers_share_one_inotify_instance_and_start_no_thread(home):
    threads = threading.active_count()
    with ExitStack() as stack:
        for number in range(50):
            tree = Tree(home.agents_folder / str(number))
            write_notes(tree, {"a.md": "tea"})
            assert found(stack.enter_context(closing(Searcher(tree, None, watch=True))))
        assert sum("inotify" in os.path.realpath(file) for file in Path("/proc/self/fd").iterdir()) == 1
        assert threading.active_count() <= threads


def test_a_large_tree_without_an_index_is_read_once(tree, embedder, settings, server):
    write_notes(tree, {f"{number}.md": f"tea {number}" for number in range(120)})
    with locks.hold(tree.runtime / "index.lock", "testing"):
        assert found(Searcher(tree, embedder), "77") == [("77.md", 1)]
    assert not freshness(tree, settings).exists
    result = Searcher(tree, embedder).search("77")
    assert (result.mode, len(result.hits)) == ("keyword", 1)
    assert "Run `hilo index -a scout`" in result.notice
    assert (freshness(tree, settings).changed_notes, server.keys) == (0, [])


def test_old_vectors_are_never_used_with_a_new_model(home, tree, server):
    write_notes(tree, NOTES)
    for model, server.dimensions in (("one", 256), ("two", 256), ("three", 128)):
        embedder = embedder_for(home, make_agent(home, **server.settings, embedder_model=model).settings)
        with closing(Searcher(tree, embedder)) as searcher:
            assert (searcher.search("tea").mode, len(found(searcher))) == ("keyword", 2)
            assert refresh(tree, embedder).embedded == 3
            assert found(searcher, "bookkeeper") == [("b.md", 2)]


def test_a_model_that_changes_size_under_its_name_asks_for_a_rebuild(searcher, tree, embedder, server):
    server.dimensions = 64
    assert "--rebuild" in searcher.search("tea").notice
    refresh(tree, embedder, rebuild=True)
    assert searcher.search("tea").mode == "hybrid"


def test_a_failing_embedder_leaves_keywords(searcher, server):
    server.status = 503
    result = searcher.search("tea")
    assert (result.mode, len(result.hits)) == ("keyword", 2)
    assert "HTTP 503" in result.notice


def test_a_slow_embedder_is_given_up_on_and_left_alone_for_a_while(searcher, server, set_clock, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("hilo.index.openai_embedder.QUERY_SECONDS", 0.3)
        server.hang_after = 0
        assert "took over" in searcher.search("tea").notice
    assert server.hanging.wait(10)
    server.hang_after = None
    assert (searcher.search("tea").mode, len(found(searcher))) == ("keyword", 2)
    set_clock(clock.now() + timedelta(minutes=1))
    assert searcher.search("tea").mode == "hybrid"


def test_damage_to_any_page_of_the_index_leaves_search_right(tree, embedder):
    write_notes(tree, NOTES)
    refresh(tree, embedder)
    whole = snapshot_file(tree).read_bytes()
    for start in range(0, len(whole), 4_096):
        snapshot_file(tree).write_bytes(whole[:start] + b"\xff" * 4_096 + whole[start + 4_096 :])
        with closing(Searcher(tree, embedder)) as searcher:
            assert found(searcher) == [("a.md", 1), ("b.md", 1)]


def test_readers_during_a_killed_rebuild_and_after_a_truncated_index(home, searcher, tree, embedder, server):
    server.hang_after = len(server.requests)
    code = (
        "from hilo.home.layout import Home; from hilo.memory.agent import Agent\n"
        "from hilo.index.embedders import embedder_for; from hilo.index.indexer import refresh\n"
        "agent = Agent.load(Home.open(), 'scout')\n"
        "refresh(agent.tree, embedder_for(agent.home, agent.settings), rebuild=True)"
    )
    make_agent(home, **server.settings)

    def read_at_once():
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(searcher.search, ["tea"] * 16))
        assert all(len(result.hits) == 2 for result in results)
        return {(result.mode, bool(result.notice)) for result in results}

    with subprocess.Popen([sys.executable, "-c", code]) as indexer:
        try:
            assert server.hanging.wait(60)
            server.hang_after = None
            assert read_at_once() == {("hybrid", False)}
        finally:
            indexer.kill()
    assert read_at_once() == {("hybrid", False)}
    assert not refresh(tree, embedder).published
    assert {file.name for file in tree.runtime.iterdir()} <= {"hilo-memory.sqlite3", "index.lock"}
    os.truncate(snapshot_file(tree), 5_000)
    assert read_at_once() == {("keyword", True)}
    refresh(tree, embedder)
    assert read_at_once() == {("hybrid", False)}
