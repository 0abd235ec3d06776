"""Run benchmarks by name: `make bench BENCH="quality speed"`."""

import importlib
import os
import re
import sys
from pathlib import Path

from tests.support.homes import MODEL_CACHE, MODEL_VARIABLES

DEFAULT = ("quality", "peers", "speed", "hooks", "node", "capture", "limits", "organising", "formation", "fleet")
DEFAULT += ("growth_history", "growth_forgettings", "growth_conversations", "growth_purges", "projects", "review")
DEFAULT += ("conversation_speed", "commands", "first_import", "console", "exports", "notes_folder")


def main(names):
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    known = [file.stem for file in files if re.search(r"^def main\(", file.read_text(encoding="utf-8"), re.MULTILINE)]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"There is no benchmark named {unknown[0]}. Choose from: {', '.join(known)}.")
    for variable in [variable for variable in os.environ if variable.startswith(MODEL_VARIABLES)]:
        del os.environ[variable]
    os.environ.setdefault("HILO_MODEL_CACHE", str(MODEL_CACHE))
    del sys.argv[1:]
    for name in names:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"tests.bench.{name}").main()


if __name__ == "__main__":
    main(sys.argv[1:] or DEFAULT)
