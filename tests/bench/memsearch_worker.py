"""Runs in memsearch's own environment: reads job.json, writes answers.json."""

import asyncio
import json
import time
from pathlib import Path


class SameModel:
    """Hilo's model and runtime. memsearch's ONNX provider would pool MiniLM by its first token, which harms it."""

    model_name, dimension, batch_size = "minilm", 384, 32

    def __init__(self, folder):
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        source, weights = ModelSource(hf="minilm"), "onnx/model_quantized.onnx"
        TextEmbedding.add_custom_model("minilm", PoolingType.MEAN, True, source, self.dimension, weights)
        self._model = TextEmbedding("minilm", specific_model_path=folder, local_files_only=True)

    async def embed(self, texts):
        return [vector.tolist() for vector in self._model.embed(texts, batch_size=16)]


async def answer(job):
    from memsearch import core

    core.get_provider = lambda *_, **__: SameModel(job["model"])
    engine = core.MemSearch([job["notes"]], milvus_uri="milvus.db", **job["options"])
    await engine.index()
    await engine.search("warm up")
    answers, seconds = [], []
    for query in job["queries"]:
        start = time.perf_counter()
        hits = await engine.search(query, top_k=job["limit"])
        seconds.append(time.perf_counter() - start)
        paths = [Path(hit["source"]).relative_to(Path(job["notes"]).resolve()).as_posix() for hit in hits]
        answers.append([(path, hit["start_line"], hit["end_line"]) for path, hit in zip(paths, hits, strict=True)])
    engine.close()
    return answers, seconds


if __name__ == "__main__":
    Path("answers.json").write_text(json.dumps(asyncio.run(answer(json.loads(Path("job.json").read_text())))))
