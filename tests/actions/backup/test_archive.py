"""Archives that a restore must refuse, before it changes anything."""

import gzip
import hashlib
import io
import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from hilo.actions.backup.restoration import check, restore
from hilo.actions.backup.take import back_up
from hilo.errors import HiloError
from hilo.home.layout import Home
from tests.support.homes import write_notes

NOTE = "agents/scout/memory/a.md"


class Parts:
    """A good archive, taken apart to be spoilt."""

    def __init__(self, file):
        with tarfile.open(file) as tar:
            self.files = {member.name: tar.extractfile(member).read() for member in tar}
        self.manifest = json.loads(self.files.pop("manifest.json"))

    def listed(self, path, content=b"x", **stated):
        self.files[path] = content
        entry = {"path": path, "size": len(content), "sha256": hashlib.sha256(content).hexdigest(), **stated}
        others = [file for file in self.manifest["files"] if file["path"] != path]
        self.manifest["files"] = [*others, {"mtime_ns": 0, "executable": False, **entry}]
        return self.packed()

    def unlisted(self, path, content):
        self.files[path] = content
        return self.packed()

    def without(self, path):
        del self.files[path]
        return self.packed()

    def stating(self, **fields):
        self.manifest.update(fields)
        return self.packed()

    def with_header(self, name, **fields):
        header = tarfile.TarInfo(name)
        for field, value in fields.items():
            setattr(header, field, value)
        return self.packed(header)

    def with_sql(self, script):
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(self.files["org.sqlite3"])
            db.executescript(script)
            return self.listed("org.sqlite3", db.serialize())

    def packed(self, *headers):
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w:gz") as tar:
            for name, content in {"manifest.json": json.dumps(self.manifest).encode(), **self.files}.items():
                header = tarfile.TarInfo(name)
                header.size = len(content)
                tar.addfile(header, io.BytesIO(content))
            for header in headers:
                tar.addfile(header)
        return out.getvalue()


@pytest.fixture
def good(home, tree):
    write_notes(tree, {"a.md": "one"})
    return back_up(home).archive


FAULTS = {
    "empty": (lambda it: b"", "no tar.gz"),
    "text": (lambda it: b"hello", "no tar.gz"),
    "other tar": (lambda it: gzip.compress(tarfile.TarInfo("a").tobuf() + bytes(1024)), "does not begin with"),
    "cut": (lambda it: it.packed()[:-3], "cut short"),
    "changed": (lambda it: it.unlisted(NOTE, b"two"), "checksum"),
    "longer": (lambda it: it.unlisted(NOTE, bytes(1_000_000)), "instead of 3"),
    "extra": (lambda it: it.unlisted("agents/b.md", b"x"), "not in its manifest"),
    "missing": (lambda it: it.without(NOTE), "is missing"),
    "twice": (lambda it: it.with_header(NOTE), "comes twice"),
    "listed twice": (lambda it: it.stating(files=it.manifest["files"] * 2), "twice"),
    "no database": (lambda it: it.stating(files=it.manifest["files"][:-1]), "org.sqlite3 is missing"),
    "absolute": (lambda it: it.listed("/nowhere/a.md"), "unsafe"),
    "upward": (lambda it: it.listed("agents/../../../a.md"), "unsafe"),
    "upward folder": (lambda it: it.stating(folders=["agents", "agents/.."]), "unsafe"),
    "upward header": (lambda it: it.with_header("../a.md"), "unsafe"),
    "service": (lambda it: it.listed("service"), "no place in a home"),
    "below a file": (lambda it: it.listed(f"{NOTE}/b.md"), "no place in a home"),
    "link": (lambda it: it.with_header("agents/l", type=tarfile.SYMTYPE, linkname=".."), "no plain file"),
    "hard link": (lambda it: it.with_header("agents/l", type=tarfile.LNKTYPE, linkname=NOTE), "no plain file"),
    "device": (lambda it: it.with_header("agents/d", type=tarfile.CHRTYPE), "no plain file"),
    "header bomb": (lambda it: it.with_header("a", pax_headers={"comment": "x" * 1_000_000}), "unpacks to more"),
    "tail bomb": (lambda it: it.packed() + gzip.compress(bytes(1_000_000)), "unpacks to more"),
    "two archives": (lambda it: it.packed() + gzip.compress(b"x" * 20_000), "after its end"),
    "too large": (lambda it: it.listed("org.sqlite3", size=2**59), "has room for"),
    "newer format": (lambda it: it.stating(format=2, files=None), "newer Hilo"),
    "odd manifest": (lambda it: it.stating(files=None), "not one that Hilo wrote"),
    "bad database": (lambda it: it.listed("org.sqlite3", b"junk" * 999), "database is damaged"),
    "empty database": (lambda it: it.listed("org.sqlite3", b""), "database is damaged"),
    "newer database": (lambda it: it.with_sql("INSERT INTO migrations VALUES ('later/001')"), "newer Hilo"),
    "upward tree": (lambda it: it.with_sql("UPDATE revision_files SET tree = '../x'"), "unsafe folder"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_archive_is_refused_and_leaves_nothing(good, tmp_path, fault):
    spoil, told = FAULTS[fault]
    content = spoil(Parts(good))
    with pytest.raises(HiloError, match=told):
        check(io.BytesIO(content))
    with pytest.raises(HiloError, match=told):
        restore(io.BytesIO(content), Home(tmp_path / "new"), agree=pytest.fail)
    assert list(tmp_path.iterdir()) == []


def test_a_flipped_bit_is_refused_or_harmless(good):
    content = good.read_bytes()
    expected, refused = check(io.BytesIO(content)), 0
    places = range(0, len(content), len(content) // 100)
    for place in places:
        try:
            assert check(io.BytesIO(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])) == expected
        except HiloError:
            refused += 1
    assert refused > len(places) * 0.9


def test_an_older_database_is_upgraded(good, tmp_path):
    older = "DROP TABLE updates; DELETE FROM migrations WHERE name LIKE '%_updates'"
    restore(io.BytesIO(Parts(good).with_sql(older)), Home(tmp_path / "new"), agree=pytest.fail)
    assert (tmp_path / "new" / NOTE).read_text() == "one"
