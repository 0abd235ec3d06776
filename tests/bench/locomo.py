"""LoCoMo (Maharana and others, ACL 2024) as memory trees with line-level evidence.

Its authors made the questions and the evidence labels. It is non-commercial research data and stays out of this
repository: the variable LOCOMO names a zip of its ten conversations, one JSON file each.
"""

import json
import os
import re
import zipfile
from collections import defaultdict
from datetime import datetime
from itertools import count, takewhile
from pathlib import Path

from tests.bench.recall import Question, QuestionSet

UNANSWERABLE = 5  # this category of question has no evidence to find
TURN_ID = re.compile(r"D\d+:\d+")
TUNED_ON = 5  # the first five by name; the others were only measured


def question_sets(kind):
    """`notes` is each conversation's short observations, like what consolidation writes; `dialogue` its raw turns."""
    if not zipfile.is_zipfile(os.environ.get("LOCOMO", "")):
        raise SystemExit("This benchmark needs LoCoMo (snap-research/locomo). Pass LOCOMO=path/to/locomo10.zip.")
    entries = {"notes": observations, "dialogue": turns}[kind]
    with zipfile.ZipFile(os.environ["LOCOMO"]) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".json"))
        return [lay_out(f"{kind}-{Path(name).stem}", json.loads(archive.read(name)), entries) for name in names]


def turns(conversation, number):
    for turn in conversation[f"session_{number}"]:
        photo = f" (shared {turn['blip_caption']})" if turn.get("blip_caption") else ""
        yield f"{turn['speaker']}: {turn['text']}{photo}", [turn["dia_id"]]


def observations(conversation, number):
    for of_speaker in conversation[f"session_{number}_observation"].values():
        for text, sources in of_speaker:
            yield text, TURN_ID.findall(str(sources))


def lay_out(name, conversation, entries):
    notes, places = {}, defaultdict(set)
    for number in takewhile(lambda number: f"session_{number}" in conversation, count(1)):
        when = datetime.strptime(conversation[f"session_{number}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
        path = f"daily/{when:%Y-%m-%d}.md"
        lines = notes.setdefault(path, [f"# {when.day} {when:%B %Y}"])
        lines += ["", f"## {when:%H:%M}", ""]
        for text, turn_ids in entries(conversation, number):
            lines.append("- " + " ".join(text.split()))
            for turn_id in turn_ids:
                places[turn_id].add((path, len(lines)))
    questions = []
    for asked in conversation["qa"]:
        cited = dict.fromkeys(TURN_ID.findall(" ".join(asked["evidence"])))
        evidence = [places[turn_id] for turn_id in cited if turn_id in places]
        if evidence and asked["category"] != UNANSWERABLE:
            questions.append(Question(asked["question"], evidence))
    return QuestionSet(name, {path: "\n".join(lines) + "\n" for path, lines in notes.items()}, questions)
