"""The local decision against 200 model-labelled prompts, which were written after its rules and apart from them."""

import json
from collections import Counter
from pathlib import Path

from hilo.rules.prompt_rules import decide
from tests.bench.extractive import share

PROMPTS = Path(__file__).parent / "labelled" / "formation_prompts.jsonl"


def main():
    labelled = [json.loads(line) for line in PROMPTS.read_text(encoding="utf-8").splitlines()]
    pairs = [(label, decide(label["prompt"])) for label in labelled]
    counts = Counter((label["save"], decision.save) for label, decision in pairs)
    same = sum(n for (wanted, got), n in counts.items() if (wanted == "none") == (got == "none"))
    print("worth saving or not ", share(same, len(pairs)))
    print("and the same scope  ", share(sum(n for (wanted, got), n in counts.items() if wanted == got), len(pairs)))
    for needed in (True, False):
        group = [decision.recall for label, decision in pairs if label["recall"] == needed]
        print(f"recall where it is {'needed' if needed else 'not needed'}", share(sum(group), len(group)))
    for (wanted, got), n in sorted(counts.items()):
        print(f"{wanted:<10} judged {got:<10} {n}")
