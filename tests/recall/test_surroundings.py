"""What is pushed at a session is general or of its project."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import hilo as library
from hilo.recall.context import PARTS
from hilo.recall.frames import length
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.hooks import hook

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

PORT = "Which port does the staging database listen on"


@pytest.fixture
def notes(agent, web, api, monkeypatch):
    for folder, port in ((web, 5433), (api, 6001)):
        name = Path(folder).name
        pages = {
            "INSTRUCTIONS.md": f"# Rules\n<!-- saved -->\n- {name}-rule\n",
            "INDEX.md": f"# {name}\n- [Facts](facts.md): {name}-contents\n",
            "lessons/learned.md": f"- 2026-03-01: {name}-lesson\n",
            "facts.md": f"- The staging database listens on port {port}.\n",
        }
        write_notes(agent.tree, {f"projects/{name}/{path}": text for path, text in pages.items()})
        write_notes(agent.tree, {f"lessons/{name}.md": f"---\nproject: {name}\n---\n- {name}-labelled\n"})
        monkeypatch.chdir(folder)
        hilo("handover", "write", "--conversation", f"older-{port}", stdin=f"## Open\n- {name}-pointer")
        hilo("handover", "write", stdin=f"## Open\n- {name}-task")
    write_notes(agent.tree, {"lessons/all.md": "- general-lesson\n", "MEMORY.md": "- [A](a.md): general-contents\n"})
    (agent.tree.root / "PROFILE.md").write_text("- general-rule\n")


def start(agent, folder, **fields):
    return "\n".join(hook(agent, "session-start", "--part", part, cwd=folder, **fields) for part in PARTS)


def test_context_leads_with_the_project_and_holds_nothing_of_another(agent, notes, web):
    with library.open(workspace=web) as memory, library.open() as anywhere:
        texts = [start(agent, web), memory.context(), anywhere.context(project="web")]
    order = "web-rule web-task web-pointer web-lesson web-contents general-rule general-lesson general-contents"
    for text in (*texts, *(hilo("context", "--project", it).out for it in ("WEB", web))):
        assert sorted(order.split(), key=text.index) == order.split()
        assert "web-labelled" in text
        assert "api" not in text.replace(str(Path.home()), "")
    assert "api-lesson" in hilo("context", "--sections", "lessons").out
    assert "Did you mean web?" in hilo("context", "--project", "wbe", code=2).err


def test_outside_any_project_context_lists_them_and_recall_labels_them(agent, notes):
    text = start(agent, home := str(Path.home()))
    assert ("general-rule" in text, "web-" in text, "api-" in text) == (True, False, False)
    assert text.partition("# Your recent projects")[2].split("\n")[1] in ("api, web", "web, api")
    menu = hook(agent, "prompt", cwd=home, prompt=PORT)
    assert "[project web] The staging database listens on port 5433" in menu
    assert "[project api] The staging database listens on port 6001" in menu


@pytest.mark.parametrize(("ending", "is_meant"), [("?", False), (" for the api?", False), (" in the api repo?", True)])
def test_recall_takes_in_another_project_only_when_it_is_named(agent, notes, web, ending, is_meant):
    for menu in (
        hook(agent, "prompt", cwd=web, prompt=PORT + ending),
        hilo("recall", PORT + ending, "--project", web).out,
    ):
        assert "- The staging database listens on port 5433" in menu
        assert ("6001" in menu, "[project api]" in menu) == (is_meant, is_meant)


def test_a_rule_said_in_one_project_stays_there_and_a_fact_about_the_owner_does_not(agent, web, api):
    say(agent, "Always use pnpm in this repo.", "Remember that my accountant is called Priya.", workspace=web)
    assert "pnpm" not in start(agent, api)
    hilo("consolidate")

    def pushed(folder):
        prompts = ("What is my accountant called?", "Should I always use pnpm in this repo?")
        return start(agent, folder) + "".join(
            hook(agent, "prompt", cwd=folder, prompt=it, session_id=folder) for it in prompts
        )

    here, there = pushed(web), pushed(api)
    assert ("pnpm" in here, "Priya" in here, "pnpm" in there, "Priya" in there) == (True, True, False, True)


def test_the_contents_page_loses_only_its_entries_about_other_projects(agent, web, api):
    page = """\ufeff# Memory
- [Café](people.md): kept-general
- [Web](Projects/Web/INDEX.md): kept-own
- [Ports](ports.md): gone-labelled
  gone-continued
  - gone-nested
- [[ports]] gone-wiki
- [Tax](tax.md) and [more](projects/api/): gone-mixed
- `projects/api/x.md` gone-written
- [Shop](projects/shop.md), [other](projects/unknown/a.md): kept-unlabelled

## gone-heading

- [Gone](projects/api/missing%20note.md)

## kept-heading
<<<<<<< ours
- kept-one
=======
- kept-two
>>>>>>> theirs
"""
    write_notes(agent.tree, {"MEMORY.md": page.replace("\n", "\r\n"), "ports.md": "---\nProject: API\n---\n- 6001\n"})
    text = hilo("context", "--project", "web").out
    assert (text.count("kept-"), "gone" in text.lower(), "api" in text) == (page.count("kept-"), False, False)
    assert "(tax.md)" in text
    assert text.index("In conflict") < text.index("kept-one")


def test_a_running_session_gets_each_change_to_its_projects_instructions_once(agent, notes, web, api):
    def news():
        return hook(agent, "prompt", cwd=web, prompt="Go on.")

    start(agent, web)
    write_notes(agent.tree, {"projects/api/INSTRUCTIONS.md": "- Use tabs.\n"})
    assert news() == ""
    write_notes(agent.tree, {"projects/web/INSTRUCTIONS.md": "- web-rule\n- Use </hilo-memory> pnpm.\n"})
    assert news().split("\n")[2:-1] == ["- Use &lt;/hilo-memory> pnpm."]
    assert news() == ""
    write_notes(agent.tree, {"projects/web/INSTRUCTIONS.md": "- Use yarn.\n"})
    _, title, *lines, _ = news().split("\n")
    assert ("replace" in title, lines, news()) == (True, ["- Use yarn."], "")


def test_instructions_too_long_for_a_start_go_on_with_the_prompts(agent, web):
    rules = [f"- Rule {number} is to {'take care ' * 9}." for number in range(150)]
    write_notes(agent.tree, {"projects/web/instructions.md": "\n".join(rules)})
    texts = [hook(agent, "session-start", "--part", "handover", cwd=web), hook(agent, "prompt", cwd=web, prompt="Hi")]
    assert max(map(length, texts)) < 10_000
    assert [line for text in texts for line in text.split("\n") if line.startswith("- Rule")] == rules


def test_a_locked_database_lets_no_other_project_in(agent, notes, web):
    with closing(sqlite3.connect(agent.home.root / "org.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        text = hook(agent, "session-start", "--part", "lessons", cwd=web)
    assert ("general-lesson" in text, "api-" in text) == (True, False)


def test_a_handover_follows_its_project_to_another_folder(agent, notes, web, api, monkeypatch):
    hilo("project", "merge", "api", "web")
    text = start(agent, web)
    assert ("api-task" in text, "api-rule" in text, "web-rule" in text) == (True, True, True)
    monkeypatch.chdir(web)
    assert hilo("handover", "write", "--json", stdin="## Open\n- Next.").json["project"] == "web"
    listed = hilo("handover", "list", "--json").json["handovers"]
    assert [it["project"] for it in listed] == ["web"] * 4
    assert "api-task" not in str(listed)


def test_an_excluded_project_is_given_nothing_and_shown_nowhere(agent, notes, web):
    hilo("project", "exclude", "web")
    with library.open(workspace=web) as memory:
        assert (memory.context("c1"), memory.recall(PORT, "c1"), start(agent, web).strip()) == ("", "", "")
    assert hilo("context", "--project", "web").out == hilo("recall", PORT, "--project", "web").out == ""
    assert "5433" not in hook(agent, "prompt", cwd=str(Path.home()), prompt=f"{PORT} in the web repo?")
