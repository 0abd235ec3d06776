import numpy as np
import pytest

from hilo.errors import HiloError
from hilo.home.keys import store_key
from hilo.index.embedders import disclosure, embedder_for, embedder_name
from hilo.index.local_embedder import LocalEmbedder, model_cache
from hilo.index.vectors import packed
from tests.support.embeddings import vector
from tests.support.homes import make_agent


def test_the_settings_choose_the_embedder_and_say_what_leaves(home, agent, settings, embedder, server):
    assert embedder_for(home, make_agent(home, semantic=False).settings) is None
    assert embedder_for(home, agent.settings).name == embedder_name(agent.settings)
    assert disclosure(agent.settings) is None
    assert embedder.name == embedder_name(settings)
    assert all(part in disclosure(settings) for part in (server.url, "text-embedding-3-small", "OPENAI_API_KEY"))


def test_requests_stay_within_the_limits_and_in_order(embedder, server):
    server.dimensions = 8
    texts = [f"text{number}" for number in range(2_100)] + ["字" * 5_000] * 40 + [""]
    vectors = embedder.embed(texts)
    assert vectors.shape == (len(texts), 8)
    assert vectors[:2_100].tolist() == [vector(text, "text-embedding-3-small", 8) for text in texts[:2_100]]


def test_the_key_comes_from_the_chosen_variable_or_the_home(home, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-other-account")
    embedder = embedder_for(home, make_agent(home, **server.settings, embedder_key_env="EMBED_KEY").settings)
    embedder.embed(["a"])
    store_key(home, "EMBED_KEY", "dummy-stored")
    embedder.embed(["a"])
    monkeypatch.setenv("EMBED_KEY", "dummy-set")
    embedder.embed(["a"])
    assert server.keys == ["none", "dummy-stored", "dummy-set"]


def test_openai_itself_is_not_asked_without_a_key(home, server, monkeypatch):
    monkeypatch.setattr("hilo.index.openai_embedder.OPENAI_URL", server.url)
    with pytest.raises(HiloError, match="Set OPENAI_API_KEY"):
        embedder_for(home, make_agent(home, **server.settings).settings).embed(["a"])
    assert server.keys == []


@pytest.mark.parametrize(("status", "step"), [(401, "OPENAI_API_KEY"), (429, "credit"), (404, "embedder_model")])
def test_a_refusal_names_the_fix_and_never_the_key(embedder, server, monkeypatch, status, step):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    server.status = status
    with pytest.raises(HiloError, match=step) as raised:
        embedder.embed(["a"])
    assert "dummy-key" not in str(raised.value)


@pytest.mark.parametrize("reply", [b"<html>", b"{}", b"[]", b'{"data": [{"index": 0, "embedding": [NaN]}]}'])
def test_a_reply_without_embeddings_is_an_error(embedder, server, reply):
    server.raw_reply = reply
    with pytest.raises(HiloError, match="did not answer with embeddings"):
        embedder.embed_query("a")


def test_the_real_model_knows_meaning_also_from_a_folder(home, agent):
    embedder = embedder_for(home, agent.settings)
    embedder.prepare()
    near, far = embedder.embed(["My accountant is Priya", "The build uses webpack"])
    query = LocalEmbedder(str(embedder.folder)).embed_query("who does my taxes?")
    assert near @ query > far @ query + 0.2


def test_a_missing_or_broken_model_names_the_fix(tmp_path, monkeypatch):
    monkeypatch.delenv("HILO_MODEL_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    embedder = LocalEmbedder("some/model")
    assert embedder.folder.parent == model_cache() == tmp_path / "hilo" / "models"
    with pytest.raises(HiloError, match=r"not downloaded\. Run `hilo index`"):
        embedder.embed_query("a")
    assert not model_cache().exists()
    embedder.folder.mkdir(parents=True)
    (embedder.folder / "model.onnx").write_text("junk")
    with pytest.raises(HiloError, match=r"does not run.*Delete"):
        embedder.embed_query("a")


def test_packing_keeps_the_direction():
    vectors = np.random.default_rng(1).normal(size=(20, 384)).astype(np.float32)
    for original, blob in zip(vectors, packed(vectors), strict=True):
        restored = np.frombuffer(blob[:-4], np.int8) * np.frombuffer(blob[-4:], np.float32)
        assert restored @ original / np.linalg.norm(original) == pytest.approx(1, abs=0.001)
