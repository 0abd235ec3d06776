"""Scoring the notes of real sessions: one call answers from the notes alone, and another grades the answers."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass

from pydantic import BaseModel, StrictBool, TypeAdapter, ValidationError

from hilo.actions.conversations.sources import add_source
from hilo.actions.runs.backfill import backfill
from hilo.actions.runs.consolidate import SUCCESSES
from hilo.consolidate.batch import escape
from hilo.consolidate.cost.meter import Meter
from hilo.errors import HiloError
from hilo.formation import by_chat, by_claude
from hilo.formation.question import Question
from hilo.home import database
from tests.eval.running import new_agent
from tests.eval.scoring import bullets_in

ITEMS_IN_A_CALL, REPLY_TOKENS, SECONDS = 20, 16_000, 600
ANSWER = """You have an agent's notes, and questions that their owner asks in the folder named with each. Answer from \
the notes alone, briefly and with the exact details. If they do not hold the answer, say so. Each reply is a string."""
GRADE = """Grade each answer against the expected one: 1 if it has the substance, in any words, 0.5 if it has part, \
0 if it is wrong or missing. Where the expected answer is that nothing is known, only an answer that says so gets 1."""
WORTH = """These are bullets from an agent's long-term notes. Say of each, with true or false, whether it is worth \
keeping: clear by itself, of use weeks later, and neither a passing state nor general knowledge."""


class Asked(BaseModel):
    question: str
    answer: str | None = None
    kind: str = "other"
    cwd: str = ""


@dataclass(frozen=True)
class Graded:
    """`by_kind` has each question's grade, and `answers` the model's words, in the questions' order."""

    by_kind: dict[str, list[float]]
    answers: list[str]
    bullets: int
    worth_keeping: int
    warnings: list[str]


def evaluate_sessions(folder, settings, judge_settings, sessions, questions_file):
    questions = read_questions(questions_file)
    agent, judge = new_agent(folder, "scout", settings), new_agent(folder, "judge", judge_settings)
    if judge.settings.connection not in ("claude-api", "openai-chat"):
        raise HiloError("Answering and grading need an API.", "Pass --judge connection=claude-api, or openai-chat.")
    # A missing key should show before the notes are paid for.
    ask(judge, WORTH, "", ["The shop deploys on Tuesdays."], StrictBool)
    add_source(agent, "claude-code", sessions, since="all")
    if (result := backfill(agent, "all", redo=False)).outcome not in SUCCESSES or not result.batches_total:
        raise HiloError(f"Consolidation ended as {result.outcome}, so there is no score.", " ".join(result.errors))
    paths = agent.tree.list().notes
    notes = "".join(f'<note path="{escape(it)}">\n{escape(agent.tree.read(it))}</note>\n' for it in paths)
    answers = ask(judge, ANSWER, notes, [{"folder": it.cwd, "question": it.question} for it in questions], str)
    pairs = [
        {"question": it.question, "expected": it.answer or "Nothing is known.", "answer": answer}
        for it, answer in zip(questions, answers, strict=True)
    ]
    by_kind = defaultdict(list)
    for it, grade in zip(questions, ask(judge, GRADE, "", pairs, float), strict=True):
        by_kind[it.kind].append(min(max(grade, 0), 1))
    bullets = [f"{path}: {' '.join(lines)}" for path, lines in bullets_in(agent.tree)]
    worth = ask(judge, WORTH, "", bullets, StrictBool)
    return Graded(dict(by_kind), answers, len(bullets), sum(worth), result.warnings)


def read_questions(file):
    try:
        questions = [Asked.model_validate_json(it) for it in file.read_text("utf-8-sig").split("\n") if it.strip()]
    except (OSError, ValueError) as error:
        raise HiloError(f"Cannot read {file}: {error}", "Give JSON lines with question, answer and kind.") from None
    if not questions:
        raise HiloError(f"{file} has no questions.", "Give JSON lines with question, answer and kind.")
    return questions


def ask(judge, task, context, items, reply_type):
    """One reply for each item, from calls that share nothing but the task and the context."""
    send, replies = by_chat.send if judge.settings.connection == "openai-chat" else by_claude.send, []
    system = f"{task} Reply with only a JSON array that has one element for each item, in order."
    for start in range(0, len(items), ITEMS_IN_A_CALL):
        some = items[start : start + ITEMS_IN_A_CALL]
        message = f"{context}<items>\n{escape(json.dumps(some, ensure_ascii=False, indent=1))}\n</items>"
        for _ in range(3):
            with (
                database.connect(judge.home) as db,
                Meter(db, judge, "eval", "eval").call(system + message, REPLY_TOKENS) as call,
            ):
                reply = send(judge, Question(system, message, time.monotonic() + SECONDS), call)
            if len(read := _array_in(reply, reply_type)) == len(some):
                break
        else:
            raise HiloError("The model did not give one reply for each item.", "Choose another: --judge model=NAME.")
        replies += read
    return replies


def _array_in(reply, element_type):
    try:
        return TypeAdapter(list[element_type]).validate_json("".join(re.findall(r"\[.*\]", reply, re.DOTALL)))
    except ValidationError:
        return []
