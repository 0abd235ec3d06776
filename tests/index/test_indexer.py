import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace

import pytest

from hilo.errors import BusyError, HiloError
from hilo.home import locks
from hilo.index.embedders import embedder_for
from hilo.index.indexer import freshness, refresh
from hilo.index.snapshot import snapshot_file
from hilo.memory import credentials
from hilo.search.searcher import search_texts
from tests.support.homes import make_agent, write_notes

NOTES = {"people.md": "# People\n- Priya is the accountant\n- Mara likes tea\n", "shop.md": "- The shop sells cups\n"}
TIDY = ["hilo-memory.sqlite3", "index.lock"]


def many(count):
    return {"many.md": "".join(f"- Fact number {number}\n" for number in range(count))}


def counts(result):
    return result.passages, result.embedded, result.reused, result.published


def runtime_files(tree):
    return sorted({file.name for file in tree.runtime.iterdir()} | {"index.lock"})


@pytest.fixture
def indexed(tree, embedder, server):
    write_notes(tree, NOTES)
    assert counts(refresh(tree, embedder)) == (3, 3, 0, True)
    server.requests.clear()
    return tree


def test_with_nothing_changed_nothing_is_embedded_or_published(indexed, embedder, server):
    before = snapshot_file(indexed).stat()
    assert counts(refresh(indexed, embedder)) == (3, 0, 3, False)
    assert (server.requests, snapshot_file(indexed).stat().st_ino) == ([], before.st_ino)
    assert (runtime_files(indexed), before.st_mode & 0o777) == (TIDY, 0o600)


def test_an_edit_embeds_only_its_passage_and_leaves_the_old_snapshot_unwritten(indexed, embedder, server):
    with snapshot_file(indexed).open("rb") as old:
        before = snapshot_file(indexed).read_bytes()
        write_notes(indexed, {"people.md": NOTES["people.md"].replace("tea", "coffee")})
        assert counts(refresh(indexed, embedder)) == (3, 1, 2, True)
        assert old.read() == before
    assert server.texts == ["Mara likes coffee"]
    assert b"Mara likes tea" not in snapshot_file(indexed).read_bytes()


def test_text_that_moves_or_repeats_keeps_its_vector(indexed, embedder, server):
    (indexed.memory / "people.md").unlink()
    write_notes(indexed, {"a/b.md": "# Other\n* Mara likes tea\n* Mara likes tea\n\nPriya is the accountant\n"})
    assert counts(refresh(indexed, embedder)) == (4, 0, 4, True)
    assert server.requests == []


def test_a_refresh_without_embedder_keeps_the_vectors(indexed, embedder):
    write_notes(indexed, {"people.md": NOTES["people.md"] + "- New\n"})
    assert counts(refresh(indexed, None)) == (4, 0, 3, True)
    assert counts(refresh(indexed, embedder)) == (4, 1, 3, True)


def test_a_rebuild_embeds_anew(indexed, embedder):
    assert counts(refresh(indexed, embedder, rebuild=True)) == (3, 3, 0, True)


def test_an_empty_tree_gets_a_snapshot(tree, embedder, settings):
    assert counts(refresh(tree, embedder)) == (0, 0, 0, True)
    assert freshness(tree, settings).is_current


def test_a_failing_embedder_is_reported_and_keywords_are_published(indexed, embedder, server, settings):
    server.status = 500
    write_notes(indexed, {"new.md": "- Something new"})
    result = refresh(indexed, embedder)
    assert result.published
    assert "HTTP 500" in result.embedder_error
    assert result.embedder_error in result.warnings[0]
    assert (freshness(indexed, settings).changed_notes, freshness(indexed, settings).vectors_fit) == (0, False)
    assert not refresh(indexed, embedder).published
    server.status = 200
    assert counts(refresh(indexed, embedder)) == (4, 1, 3, True)


def test_a_mistyped_model_or_failed_rebuild_costs_no_vectors(home, indexed, embedder, server):
    server.status = 404
    typo = embedder_for(home, make_agent(home, **server.settings, embedder_model="typo").settings)
    assert refresh(indexed, typo).embedder_error
    with pytest.raises(HiloError, match="HTTP 404"):
        refresh(indexed, embedder, rebuild=True)
    assert counts(refresh(indexed, embedder)) == (3, 0, 3, False)


def test_an_interrupted_index_goes_on_without_embedding_again(tree, embedder, server, settings):
    write_notes(tree, many(1_100))

    def interrupt(done, total):
        if done > 500:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        refresh(tree, embedder, progress=interrupt)
    assert freshness(tree, settings).passages == 1_100  # keywords did not wait for the vectors
    heard = []
    result = refresh(tree, embedder, progress=lambda *step: heard.append(step))
    assert len(server.texts) == 1_100
    assert (heard[0], heard[-1]) == ((0, result.embedded), (result.embedded, result.embedded))
    assert runtime_files(tree) == TIDY


@pytest.mark.parametrize("step", ["shutil.copyfile", "os.fsync", "os.replace"])
def test_a_full_disk_leaves_the_previous_snapshot(indexed, embedder, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = snapshot_file(indexed).read_bytes()
    write_notes(indexed, {"new.md": "- Something new"})
    with monkeypatch.context() as patch, pytest.raises(HiloError, match="No space left"):
        patch.setattr(step, full)
        refresh(indexed, embedder)
    assert snapshot_file(indexed).read_bytes() == before
    assert refresh(indexed, embedder).passages == 4
    assert runtime_files(indexed) == TIDY


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-5_000], lambda data: b"junk" * 5_000])
def test_a_damaged_snapshot_or_journal_is_replaced(indexed, embedder, damage):
    snapshot_file(indexed).write_bytes(damage(snapshot_file(indexed).read_bytes()))
    (indexed.runtime / "unpublished-vectors.sqlite3").write_bytes(b"junk" * 5_000)
    assert counts(refresh(indexed, embedder)) == (3, 3, 0, True)
    assert runtime_files(indexed) == TIDY


def test_vectors_outlive_a_change_of_format(indexed, embedder):
    with sqlite3.connect(snapshot_file(indexed)) as db:
        db.execute("UPDATE about SET recipe = 'older'")
    db.close()
    assert counts(refresh(indexed, embedder)) == (3, 0, 3, True)


def test_credentials_reach_neither_embedder_nor_index_until_cleared(tree, embedder, server):
    secret = os.urandom(12).hex() + "Zq"
    write_notes(tree, {"keys.md": f"- the database password is {secret}\n"})
    refresh(tree, embedder)
    assert secret not in server.texts[0]
    assert secret.lower().encode() not in snapshot_file(tree).read_bytes().lower()
    refresh(replace(tree, cleared_findings=frozenset([credentials.fingerprint(secret)])), embedder)
    assert secret in server.texts[1]


def test_new_credential_rules_make_every_note_stale(indexed, settings, monkeypatch):
    monkeypatch.setattr(credentials, "RULES_VERSION", -1)
    assert freshness(indexed, settings).changed_notes == 2


def test_a_bad_note_blocks_no_other_and_is_named_each_time(indexed, embedder):
    write_notes(indexed, {"bad.md": b"caf\xe9"})
    for _ in range(2):
        result = refresh(indexed, embedder)
        assert (result.passages, result.warnings) == (3, ["bad.md is not UTF-8 text. Save it as UTF-8."])


def test_one_indexer_at_a_time(indexed):
    with locks.hold(indexed.runtime / "index.lock", "testing"), pytest.raises(BusyError, match="indexing"):
        refresh(indexed, None, wait=0)


def test_freshness_tells_what_is_out_of_date(home, indexed, settings, server):
    assert freshness(indexed, settings).is_current
    other_model = make_agent(home, **server.settings, embedder_model="other").settings
    assert not freshness(indexed, other_model).vectors_fit
    write_notes(indexed, {"new.md": "x", "shop.md": "y"})
    (indexed.memory / "people.md").unlink()
    assert freshness(indexed, settings).changed_notes == 3
    shutil.rmtree(indexed.runtime)
    assert not freshness(indexed, settings).exists


def test_status_and_keyword_search_load_no_heavy_library():
    code = (
        "import sys, hilo.index.indexer, hilo.index.local_embedder, hilo.index.openai_embedder, hilo.text.terms\n"
        "assert 'numpy' not in sys.modules\n"
        "import hilo.search.searcher\n"
        "print({'onnxruntime', 'openai', 'huggingface_hub', 'pyromark', 'simsimd'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_note_is_found_by_its_aliases():
    notes = {"k8s.md": "---\naliases: [Kubernetes]\n---\n# Cluster\n- It has three nodes\n", "tea.md": "- Three cups\n"}
    assert "- It has three nodes" in [it.text for it in search_texts(notes, "kubernetes")]
