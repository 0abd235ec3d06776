"""Compiled libraries that lack wheels for some Pythons. Without one, Hilo does the same work more slowly."""

import importlib
import os
import platform
import sys
from types import ModuleType

_WORK = {"onnxruntime": "embedding", "simsimd": "comparing vectors", "py_rust_stemmers": "stemming"}
_FIRST_MACOS_WITH_WHEELS = 14


def load(name: str) -> ModuleType | None:
    # Once imported, onnxruntime makes a device id and reports to Microsoft, before its own switch can be called.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def missing() -> dict[str, str]:
    """The work that is slower here, by the library that would speed it up."""
    return {name.replace("_", "-"): work for name, work in _WORK.items() if load(name) is None}


def extra_would_help() -> bool:
    """Whether the extra `fast` in pyproject.toml holds a library that this machine lacks and can run."""
    if (sys.platform, platform.machine(), sys.version_info[:2]) != ("darwin", "arm64", (3, 14)):
        return False
    return int(platform.mac_ver()[0].partition(".")[0] or 0) >= _FIRST_MACOS_WITH_WHEELS and not load("onnxruntime")
