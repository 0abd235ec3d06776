import io
import sys

import zstandard

from hilo.capture.readers.zstd import Unpacked


def read(packed):
    unpacked = Unpacked(io.BytesIO(packed))
    return unpacked.read(), unpacked.fault


def test_every_frame_is_read():
    assert read(zstandard.compress(b"one\n") + zstandard.compress(b"two\n")) == (b"one\ntwo\n", None)


def test_what_precedes_damage_is_kept_and_the_damage_is_named():
    for rest in (zstandard.compress(b"two\n")[:7], b"not zstd at all"):
        text, fault = read(zstandard.compress(b"one\n") + rest)
        assert text == b"one\n"
        assert "is damaged" in fault


def test_a_python_without_zstd_is_named_as_the_cause(monkeypatch):
    for package in ("compression", "backports"):
        monkeypatch.setitem(sys.modules, package, None)
    assert "this Python was built without it" in read(zstandard.compress(b"one\n"))[1]
