import argparse
import sys
import tempfile
from pathlib import Path

from hilo.cli.output import print_json, print_table
from hilo.errors import HiloError
from tests.eval.nights import CHATTER, FACTS
from tests.eval.questions import evaluate_sessions
from tests.eval.running import evaluate


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.eval", description="Score a connection on its notes.")
    parser.add_argument("--connection", default="extractive")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="another agent setting")
    parser.add_argument("--sessions", type=Path, help="Claude Code's transcripts, in place of the seven nights")
    parser.add_argument("--questions", type=Path, help="JSON lines; by default questions.jsonl in --sessions")
    parser.add_argument("--judge", action="append", default=[], metavar="KEY=VALUE", help="a setting for the grader")
    parser.add_argument("--keep", type=Path, help="a new folder in which the notes stay")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if arguments.questions and not arguments.sessions:
        parser.error("--questions needs --sessions.")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists. Give --keep a new folder.")
    # Nothing here searches by meaning, so no embedding model is needed.
    settings = {"connection": arguments.connection, "semantic": "false"}
    settings |= dict(setting.partition("=")[::2] for setting in arguments.set)
    try:
        with tempfile.TemporaryDirectory(prefix="hilo-eval-") as scratch:
            folder = (arguments.keep or Path(scratch)).absolute()
            score = _on_sessions(folder, settings, arguments) if arguments.sessions else evaluate(folder, settings)
    except HiloError as error:
        sys.exit(f"error: {error}")
    if arguments.json:
        print_json(score)
    elif arguments.sessions:
        grades = {**score.by_kind, "all": [grade for its in score.by_kind.values() for grade in its]}
        rows = [(kind, len(its), f"{sum(its) / len(its):.2f}") for kind, its in grades.items()]
        print_table(("Kind", "Questions", "Model-graded score"), rows)
        share = score.worth_keeping / max(score.bullets, 1)
        print(f"\nBullets worth keeping: {score.worth_keeping} of {score.bullets} ({share:.0%})")
    else:
        print_table(("Measure", arguments.connection, "Faults"), _rows(score))


def _on_sessions(folder, settings, arguments):
    """The grader has the consolidating agent's settings, if that has an API."""
    judge = settings if settings["connection"] in ("claude-api", "openai-chat") else {"connection": "claude-api"}
    judge = judge | dict(setting.partition("=")[::2] for setting in arguments.judge)
    sessions = arguments.sessions.absolute()
    transcripts = sessions / "projects" if (sessions / "projects").is_dir() else sessions
    return evaluate_sessions(folder, settings, judge, transcripts, arguments.questions or sessions / "questions.jsonl")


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
