"""Write the README's picture of the console, from the demo's week. Run it with `make screenshot`."""

import os
import tempfile
from pathlib import Path

from hilo.actions.demo.run import AGENT, WEEK
from tests.docs.reference import DOCS
from tests.support.cli import hilo
from tests.support.homes import MODEL_CACHE
from tests.support.web import chromium, ui_process


def main():
    with tempfile.TemporaryDirectory() as user:
        os.environ.update(HOME=user, HILO_HOME=str(Path(user, ".hilo")), HILO_MODEL_CACHE=str(MODEL_CACHE))
        hilo("init")
        hilo("agent", "add", AGENT)
        hilo("agent", "set", AGENT, "connection=extractive", "semantic=false")
        hilo("source", "add", "claude-code", WEEK, "--since", "all")
        run = hilo("consolidate", "--json").json["run"]
        with ui_process() as address, chromium() as browser:
            page = browser.new_page(viewport={"width": 1180, "height": 860})
            page.goto(address.replace("/?", f"/agents/{AGENT}/runs/{run}?"))
            page.screenshot(path=DOCS / "console.png")


if __name__ == "__main__":
    main()
