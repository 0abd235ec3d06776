import argparse
import sys
import tempfile
from pathlib import Path

from hilo.cli.output import print_json, print_table
from hilo.errors import HiloError
from tests.eval.nights import CHATTER, FACTS
from tests.eval.running import evaluate


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.eval", description="Score a connection on seven nights.")
    parser.add_argument("--connection", default="extractive")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="another agent setting")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    # Nothing here searches by meaning, so no embedding model is needed.
    settings = {"connection": arguments.connection, "semantic": "false"}
    settings |= dict(setting.partition("=")[::2] for setting in arguments.set)
    try:
        with tempfile.TemporaryDirectory(prefix="hilo-eval-") as folder:
            score = evaluate(Path(folder), settings)
    except HiloError as error:
        sys.exit(f"error: {error}")
    if arguments.json:
        print_json(score)
    else:
        print_table(("Measure", arguments.connection, "Faults"), _rows(score))


def _rows(score):
    corrections = sum(bool(fact.outdated) for fact in FACTS)
    stale = score.outdated_left_as_current
    return [
        ("Facts kept", f"{len(score.facts_kept)} of {len(FACTS)}", "; ".join(score.facts_missed)),
        ("Outdated facts left as current", f"{len(stale)} of {corrections}", "; ".join(stale)),
        ("Duplicates", str(len(score.duplicates)), "; ".join(score.duplicates)),
        ("Bullets with a verified source", f"{score.bullets_with_source} of {score.bullets}", ""),
        ("Chatter saved", f"{len(score.chatter_saved)} of {len(CHATTER)}", "; ".join(score.chatter_saved)),
        ("Files that hold the credential", str(len(score.credential_leaks)), "; ".join(score.credential_leaks)),
        ("Tokens", f"{score.tokens:,}", ""),
    ]


if __name__ == "__main__":
    main()
