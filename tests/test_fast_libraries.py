import os
import subprocess
import sys

import pytest

from hilo import fast_libraries


def test_onnxruntime_makes_no_device_id(tmp_path):
    if not fast_libraries.load("onnxruntime"):
        pytest.skip("onnxruntime has no wheel here")
    script = (
        "from hilo.index.local_embedder import *; it = LocalEmbedder(LOCAL_EMBEDDER_MODEL); it.prepare();"
        "it.embed_query('bread')"
    )
    plain = {name: value for name, value in os.environ.items() if name not in ("ORT_DISABLE_TELEMETRY", "CI")}
    subprocess.run([sys.executable, "-c", script], env=plain | {"HOME": str(tmp_path)}, check=True)
    assert [it for it in tmp_path.rglob("*") if "onnxruntime" in it.name] == []
