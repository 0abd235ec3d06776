import re
import sys
from pathlib import Path

import numpy as np
import pytest

from hilo.actions.doctor.checks import examine
from hilo.errors import HiloError
from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.index import local_embedder
from hilo.index.indexer import freshness, refresh
from hilo.index.local_embedder import LocalEmbedder
from hilo.search.searcher import Searcher
from hilo.text import tokens
from tests.support.homes import write_notes

NOTES = {"a.md": "- My accountant is Priya.\n- The build uses webpack.\n- Mara added a lecture at the university.\n"}


def forget_stems():
    tokens.stem.cache_clear()
    tokens.stemmer_deviations.cache_clear()
    tokens._STEMS_OF_CHUNK.clear()


@pytest.fixture
def uninstall(monkeypatch):
    def remove():
        for name in ("onnxruntime", "simsimd", "py_rust_stemmers"):
            monkeypatch.setitem(sys.modules, name, None)
        monkeypatch.setattr(tokens, "_FAST_STEMMERS", None)
        monkeypatch.setattr(local_embedder, "_loaded", {})
        forget_stems()

    yield remove
    forget_stems()


def test_both_stemmers_give_the_same_stems(uninstall):
    pytest.importorskip("py_rust_stemmers")
    manual = " ".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").rglob("*.md"))
    vocabulary = sorted({*tokens.words(manual), "geologist", "organization", "emergency", "pasted", "迁移", "привет"})
    fast = list(map(tokens.stem, vocabulary))
    assert tokens.stemmer_deviations() == []
    uninstall()
    assert len(vocabulary) > 1_000
    assert list(map(tokens.stem, vocabulary)) == fast
    assert tokens.stemmer_deviations() == []


def test_an_index_by_another_stemmer_is_not_read_and_keeps_its_vectors(
    tree, settings, embedder, uninstall, monkeypatch
):
    write_notes(tree, NOTES)
    refresh(tree, embedder)
    uninstall()
    monkeypatch.setattr("snowballstemmer.english_stemmer.EnglishStemmer.stemWord", lambda self, word: word[:4])
    assert not freshness(tree, settings).is_current
    assert [hit.start_line for hit in Searcher(tree, None).search("university").hits] == [3]
    result = refresh(tree, embedder)
    assert (result.published, result.embedded, result.reused) == (True, 0, 3)
    assert Searcher(tree, embedder).search("university").hits[0].matched == ("university",)


def test_one_index_and_one_download_serve_with_and_without_them(agent, tree, uninstall):
    embedder = LocalEmbedder(LOCAL_EMBEDDER_MODEL)
    write_notes(tree, NOTES)
    refresh(tree, embedder)
    texts = NOTES["a.md"].splitlines()
    vectors, before = embedder.embed(texts), Searcher(tree, embedder).search("who does my taxes?")
    uninstall()
    assert freshness(tree, agent.settings).is_current
    after = Searcher(tree, embedder).search("who does my taxes?")
    assert (after.mode, after.notice, after.hits[0].text) == ("hybrid", None, "- My accountant is Priya.")
    assert after.hits[0].cosine == pytest.approx(before.hits[0].cosine, abs=0.03)
    assert (np.sum(embedder.embed(texts) * vectors, axis=1) > 0.98).all()


def test_the_vector_scan_gives_the_same_cosines(tree, embedder, uninstall):
    write_notes(tree, {"a.md": "".join(f"- Locker {number} holds tea{number % 7}.\n" for number in range(600))})
    refresh(tree, embedder)
    before = Searcher(tree, embedder).search("locker tea3", limit=100)
    uninstall()
    assert (before.mode, len(before.hits)) == ("hybrid", 100)
    assert Searcher(tree, embedder).search("locker tea3", limit=100) == before


def test_a_model_that_needs_onnxruntime_says_so(tmp_path, uninstall):
    default = LocalEmbedder(LOCAL_EMBEDDER_MODEL)
    default.prepare()
    for name in ("tokenizer.json", "onnx"):
        (tmp_path / name).symlink_to(default.folder / name)
    (tmp_path / "config.json").write_text('{"model_type": "mpnet"}')
    uninstall()
    with pytest.raises(HiloError, match=r"needs onnxruntime.*embedder_model"):
        LocalEmbedder(str(tmp_path)).embed_query("a")


@pytest.mark.parametrize(
    ("machine", "macos", "python", "names_the_extra"),
    [
        ("arm64", "14.5", 14, True),
        ("arm64", "13.7", 14, False),
        ("x86_64", "15", 14, False),
        ("arm64", "26", 15, False),
    ],
)
def test_doctor_names_the_extra_only_where_it_installs(
    home, uninstall, monkeypatch, machine, macos, python, names_the_extra
):
    uninstall()
    monkeypatch.setattr("hilo.fast_libraries.sys", type("Mac", (), {"platform": "darwin", "version_info": (3, python)}))
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.mac_ver", lambda: (macos, (), machine))
    (check,) = (check for check in examine(home) if check.name == "speed")
    assert re.match("Search works without onnxruntime", check.detail)
    assert ("[fast]" in check.detail, check.result == "warning") == (names_the_extra, names_the_extra)
