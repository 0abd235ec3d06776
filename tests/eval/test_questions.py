import html
import json

import pytest

from hilo.errors import HiloError
from tests.capture import records
from tests.eval.questions import ANSWER, GRADE, evaluate_sessions, read_questions
from tests.support.anthropic_server import Reply, faithful

QUESTIONS = [
    {"question": "When do we deploy?", "answer": "EXPECTED Tuesdays", "kind": "procedure"},
    {"question": "Who pays?", "answer": "EXPECTED Priya", "kind": "decision"},
]


def model(request):
    if "tools" in request.body:
        return faithful(request)
    task, message = request.body["system"], request.body["messages"][0]["content"]
    items = json.loads(html.unescape(message.partition("<items>")[2].removesuffix("</items>")))
    if task.startswith(ANSWER):
        assert "EXPECTED" not in message
        replies = ["Tuesdays" if "deploy" in it["question"] and "Tuesdays" in message else "Unknown" for it in items]
    elif task.startswith(GRADE):
        replies = [float(it["answer"] in it["expected"]) for it in items]
    else:
        replies = ["Tuesdays" in it for it in items]
    return Reply(text=f"```json\n{json.dumps(replies)}\n```")


def test_notes_are_made_then_asked_then_graded(claude, tmp_path):
    said = (records.claude(1, "We deploy on Tuesdays."), records.claude(2, "Thanks again."))
    records.write(tmp_path / "projects" / "shop" / "session.jsonl", *said)
    (questions := tmp_path / "asked.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, QUESTIONS)), "utf-8")
    claude.default, settings = model, {"connection": "claude-api", "semantic": "false"}
    graded = evaluate_sessions(tmp_path / "eval", settings, settings, tmp_path / "projects", questions)
    assert (graded.by_kind, graded.bullets, graded.worth_keeping) == ({"procedure": [1], "decision": [0]}, 2, 1)
    assert not any("Who pays?" in str(it.body) for it in claude.requests if "tools" in it.body)


@pytest.mark.parametrize("text", ["", "{}", "When?"])
def test_a_bad_questions_file_is_named(tmp_path, text):
    (file := tmp_path / "asked.jsonl").write_text(text)
    with pytest.raises(HiloError, match=r"asked\.jsonl"):
        read_questions(file)
