"""Precision and recall of the extractive rules on model-labelled messages: python -m tests.bench.extractive [--show]"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from hilo.rules.statements import statements

MESSAGES = Path(__file__).parent / "labelled" / "messages.jsonl"


@dataclass(frozen=True)
class Message:
    text: str
    keep: bool
    kind: str


def share(part, whole):
    return f"{part / whole:.1%} ({part} of {whole})" if whole else "undefined (0 of 0)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list the messages that were missed or wrongly saved")
    show = parser.parse_args().show

    messages = [Message(**json.loads(line)) for line in MESSAGES.read_text(encoding="utf-8").splitlines()]
    saved = {message for message in messages if statements(message.text)}
    wanted = {message for message in messages if message.keep}
    print(f"precision {share(len(saved & wanted), len(saved))}")
    print(f"recall    {share(len(saved & wanted), len(wanted))}")
    for keep, kind in dict.fromkeys((message.keep, message.kind) for message in messages):
        group = [message for message in messages if (message.keep, message.kind) == (keep, kind)]
        print(f"{'keep' if keep else 'drop'} {kind:<12} saved {len(saved.intersection(group))} of {len(group)}")
        for message in group if show else ():
            if (message in saved) != keep:
                print(f"  {'missed' if keep else 'wrongly saved'}: {message.text!r}")


if __name__ == "__main__":
    main()
