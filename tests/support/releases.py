"""Releases of this checkout under other version numbers, a channel on loopback, and an installation to update."""

import json
import struct
import subprocess
import sys
import sysconfig
import threading
import venv
import zipfile
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from importlib.util import cache_from_source, source_hash
from pathlib import Path

import pytest

from tests.support.cli import Ran, hilo

CHECKOUT = Path(__file__).parents[2]
VERSION = metadata.version("hilo")
CHECKED_BY_HASH = 0b11  # PEP 552


def wheel(folder, name, version, files, requires=()):
    info = f"{name}-{version}.dist-info"
    headers = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = files | {
        f"{info}/METADATA": "\n".join([*headers, *(f"Requires-Dist: {it}" for it in requires)]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(file := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return file


def bytecode_of(source):
    """The checkout's bytecode, tied to the source's hash in place of its date, so that no installation compiles it."""
    cached, status = Path(cache_from_source(source)), source.stat()
    code = cached.read_bytes() if cached.exists() else b""
    if code[4:16] != struct.pack("<III", 0, int(status.st_mtime), status.st_size):
        return None
    header = code[:4] + struct.pack("<I", CHECKED_BY_HASH) + source_hash(source.read_bytes())
    return str(cached.relative_to(CHECKOUT)), header + code[16:]


def hilo_wheel(folder, version, changes=None, requires=()):
    sources = [file for top in ("hilo", "agents_template") for file in (CHECKOUT / top).rglob("*") if file.is_file()]
    files = {
        "hilo/" + str(file.relative_to(CHECKOUT)).removeprefix("hilo/"): file.read_bytes()
        for file in sources
        if file.suffix != ".pyc"
    }
    files |= dict(filter(None, (bytecode_of(file) for file in sources if file.suffix == ".py")))
    files[f"hilo-{version}.dist-info/entry_points.txt"] = metadata.distribution("hilo").read_text("entry_points.txt")
    return wheel(folder, "hilo", version, files | (changes or {}), requires)


class LocalChannel:
    def __init__(self, scratch):
        self.folder, self.keys, self.requests = scratch / "channel", scratch / "signing", []
        requests = self.requests

        class Handler(SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=self.folder))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, *arguments):
        self.root = hilo("publish", self.folder, *arguments, "--keys", self.keys, "--json").json["root"]

    def follow(self):
        hilo("config", "set", f"update_channel={self.url}", f"update_root={self.root}")

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Installed:
    """A virtual environment with a Hilo of its own. It borrows the libraries of the one that runs the tests."""

    def __init__(self, scratch):
        self.prefix = scratch / "venv"
        venv.create(self.prefix, symlinks=True)
        self.python = self.prefix / "bin" / "python"
        self.packages = self.prefix / Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
        (self.packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        install = ["--isolated", "install", "-q", "--no-index", "--no-compile", "--ignore-installed"]
        subprocess.run([self.python, "-I", "-m", "pip", *install, hilo_wheel(scratch, VERSION)], check=True)

    def hilo(self, *arguments, code=0):
        ran = subprocess.run([self.prefix / "bin" / "hilo", *arguments], capture_output=True, text=True)
        assert ran.returncode == code, ran.stdout + ran.stderr
        return Ran(ran.returncode, ran.stdout, ran.stderr)

    @property
    def version(self):
        return self.hilo("--version").out.split()[1]


def edit_json(file, change):
    change(content := json.loads(file.read_text()))
    file.write_text(json.dumps(content))


@pytest.fixture
def channel(home, tmp_path):
    with closing(LocalChannel(tmp_path)) as channel:
        yield channel


@pytest.fixture
def installed(isolated, tmp_path):
    return Installed(tmp_path)
