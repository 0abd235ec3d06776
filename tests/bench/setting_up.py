"""`hilo setup` as a whole process, on the history that `first_import` makes. MEGABYTES and SESSIONS are as there."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hilo.home.layout import Home
from hilo.index.local_embedder import model_cache
from tests.bench.capture import timed
from tests.bench.first_import import MARKERS, finds, write_history

HILO = Path(sys.executable).with_name("hilo")


def main():
    with tempfile.TemporaryDirectory() as user:
        write_history(Path(user, ".claude/projects"), megabytes := int(os.environ.get("MEGABYTES", "1000")))
        home = Home(Path(user, ".hilo"))
        alone = {"cwd": user, "env": {"HOME": user, "PATH": "/usr/bin:/bin", "HILO_MODEL_CACHE": model_cache()}}

        def answer(*arguments):
            return json.loads(subprocess.check_output([HILO, *arguments, "--json"], **alone))

        print(f"| `hilo setup --no-service`, {megabytes:,} MB | |\n|---|---|")
        seconds, summary = timed(answer, "setup", "--no-service", "--dry-run")
        print(f"| Until the question | {seconds:.1f} s |", flush=True)
        start, unfound = time.monotonic(), dict(MARKERS)
        with subprocess.Popen([HILO, "setup", "--no-service", "--yes"], stdout=subprocess.DEVNULL, **alone) as setup:
            while unfound and setup.poll() is None:
                if home.agent_names() and finds(home, unfound[age := min(unfound)]):
                    del unfound[age]
                    print(f"| What was said {age + 1} days ago is found after | {time.monotonic() - start:.1f} s |")
                time.sleep(1)
        assert setup.returncode == 0
        print(f"| Until the end | {time.monotonic() - start:.0f} s |")
        print(f"| A second go | {timed(answer, 'setup', '--no-service', '--yes')[0]:.0f} s |")
        answer("agent", "set", "scout", "batch_limit=1000")
        guessed, planned = summary["connections"]["scout"][0], answer("consolidate", "--dry-run")
        tokens = f"{guessed['estimated_tokens']:,} / {planned['estimated_tokens']:,}"
        print(f"| Tokens in the summary / in the first runs' plan | {tokens} |")
