import json
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits
from tokenizers import Tokenizer, models, pre_tokenizers

from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.index.bert import Bert
from hilo.index.indexer import freshness, refresh
from hilo.index.local_embedder import LocalEmbedder
from hilo.search.searcher import Searcher
from tests.support.homes import make_agent, write_notes

WORDS = ["?", "tea", "coffee"]


def write_model(folder, seed):
    """A BERT with no layers, in safetensors."""
    folder.mkdir(parents=True, exist_ok=True)
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 0, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    shapes = {f"{name}_embeddings.weight": (8, 16) for name in ("word", "position", "token_type")}
    header, data, random = {}, b"", np.random.default_rng(seed)
    for name, shape in (shapes | {"LayerNorm.weight": (16,), "LayerNorm.bias": (16,)}).items():
        start, data = len(data), data + random.normal(size=shape).astype(np.float32).tobytes()
        header[f"embeddings.{name}"] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode().ljust(1_000)
    (folder / "new").write_bytes(len(text).to_bytes(8, "little") + text + data)
    (folder / "new").replace(folder / "model.safetensors")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A repository whose weights come from `seed`. It notes the revision of each request."""
    hub = SimpleNamespace(seed=1, revisions=[])

    def model_info(name, revision):
        hub.revisions.append(revision)
        write_model(tmp_path / "hub", hub.seed)
        files = [SimpleNamespace(rfilename=file.name) for file in (tmp_path / "hub").iterdir()]
        return SimpleNamespace(sha=revision or f"commit{hub.seed}", siblings=files)

    def download(name, file, revision, local_dir):
        hub.revisions.append(revision)
        local_dir.mkdir(parents=True, exist_ok=True)
        (tmp_path / "hub" / file).replace(local_dir / file)

    monkeypatch.setenv("HILO_MODEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.model_info", model_info)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return hub


def test_the_default_model_is_fetched_at_its_revision_and_only_once(hub):
    for _ in range(2):
        LocalEmbedder(LOCAL_EMBEDDER_MODEL).prepare()
    assert hub.revisions == ["751bff37182d3f1213fa05d7196b954e230abad9"] * 4


def test_another_model_is_fetched_from_one_commit(hub):
    LocalEmbedder("some/model").prepare()
    assert hub.revisions == [None, "commit1", "commit1", "commit1"]


def test_the_default_weights_keep_the_name_under_which_homes_hold_their_vectors():
    embedder = LocalEmbedder(LOCAL_EMBEDDER_MODEL)
    embedder.prepare()
    assert embedder.edition == LOCAL_EMBEDDER_MODEL


def test_replaced_weights_are_never_compared_with_the_old_vectors(home, tmp_path):
    write_model(tmp_path / "model", seed=1)
    agent, embedder = make_agent(home, embedder_model=str(tmp_path / "model")), LocalEmbedder(str(tmp_path / "model"))
    write_notes(agent.tree, {"a.md": "- tea\n"})
    refresh(agent.tree, embedder)
    with closing(Searcher(agent.tree, embedder, watch=True)) as searcher:
        assert searcher.search("tea").hits[0].cosine > 0.99
        write_model(tmp_path / "model", seed=2)
        result = searcher.search("tea")
        assert (result.mode, "hilo index" in result.notice) == ("keyword", True)
        assert not freshness(agent.tree, agent.settings).vectors_fit
        assert refresh(agent.tree, embedder).embedded == 1
        assert searcher.search("tea").hits[0].cosine > 0.99
    assert LocalEmbedder(embedder.name).edition != embedder.name


@pytest.mark.parametrize("name", ["some/model", LOCAL_EMBEDDER_MODEL])
def test_a_download_with_other_weights_is_not_mixed_into_the_index(tree, hub, name):
    embedder = LocalEmbedder(name)
    write_notes(tree, {"a.md": "- tea\n"})
    refresh(tree, embedder)
    assert not refresh(tree, embedder).published
    (embedder.folder / "model.safetensors").unlink()
    hub.seed = 2
    write_notes(tree, {"b.md": "- coffee\n"})
    assert refresh(tree, embedder).embedded == 2
    assert Searcher(tree, embedder).search("tea").hits[0].cosine > 0.99


def test_numpy_runs_the_model_on_one_thread_and_leaves_the_process_its_own_number(tmp_path, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    if not threads():
        pytest.skip("this numpy's BLAS has no threads to set")
    write_model(tmp_path, 1)
    seen, real = [], Bert._normed
    monkeypatch.setattr(Bert, "_normed", lambda *arguments: seen.append(threads()) or real(*arguments))

    with threadpool_limits(2):
        LocalEmbedder(str(tmp_path)).embed(["tea"])
        assert (seen, threads()) == ([{1}], {2})
