"""A tree of any size with the vocabulary of real notes: a word-pair Markov chain over LoCoMo's observations."""

import random
from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise

from tests.bench import locomo

PASSAGES_PER_NOTE = 20


def notes_and_queries(passages, queries):
    """Notes of distinct dated bullets, and a sample of LoCoMo's questions."""
    sets, chance = locomo.question_sets("notes"), random.Random(1)
    following = defaultdict(list)
    for line in (line for each in sets for text in each.notes.values() for line in text.split("\n")):
        if line.startswith("- "):
            for word, after in pairwise([*line.split(), None]):
                following[word].append(after)
    sentences = {}
    while len(sentences) < passages:
        words = ["-"]
        while word := chance.choice(following[words[-1]]):
            words.append(word)
        if 8 <= len(words) <= 25:
            sentences[" ".join(words[1:])] = None
    notes, unused = {}, iter(sentences)
    for number in range(passages // PASSAGES_PER_NOTE):
        day = date(2022, 1, 1) + timedelta(number % 1_000)
        bullets = "".join(f"- {day}: {next(unused)}\n" for _ in range(PASSAGES_PER_NOTE))
        notes[f"area-{number % 50}/subject-{number}.md"] = f"# Subject {number}\n\n{bullets}"
    return notes, chance.sample([question.query for each in sets for question in each.questions], queries)
