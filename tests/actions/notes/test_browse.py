from pathlib import Path

import pytest

from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.mcp_client import tools_of
from tests.support.web import console_of

pytestmark = pytest.mark.agent(semantic=False)

UNMERGED = "<<<<<<< HEAD\nThe port is 1.\n=======\nThe port is 2.\n>>>>>>> laptop\n"


def test_projects_are_listed_and_opened(agent, work_in):
    notes = {"projects/web/INSTRUCTIONS.md": "- Use pnpm.", "a.md": "---\nproject: api\n---\n# Ports", "b.md": "Tea."}
    write_notes(agent.tree, notes)
    call = tools_of(agent, folder=str(Path.home() / "web"))
    assert call("browse", view="projects").content[0].text == "- web (1 note, the current project)\n- api (1 note)"
    assert "INSTRUCTIONS.md]\n- Use pnpm." in call("browse", view="projects", path="Web").content[0].text
    opened = call("browse", project="api").content[0].text
    assert opened.endswith("[Its notes]\n- a.md: Ports (project api)") and "pnpm" not in opened
    assert "Did you mean web?" in call("browse", view="projects", path="webb").content[0].text


def test_a_conflict_is_marked_wherever_its_note_is_shown(agent):
    memory = hilo("remember", "The port is 1.", "--kind", "lesson", "--json").json["path"]
    note = agent.tree.read(memory).replace("The port is 1.\n", UNMERGED)
    write_notes(agent.tree, {memory: note, "MEMORY.md": UNMERGED.replace("port", "door")})
    call = tools_of(agent)
    told = [call("search", query="port"), call("read", path=memory), call("recent"), call("browse")]
    shown = [it.content[0].text for it in (*told, call("browse", view="topics"), call("browse", view="lessons"))]
    shown += [hilo("search", "port").out, hilo("read", memory).err, hilo("recent").out, hilo("lessons").out]
    with console_of(agent.home) as console:
        shown += [console.text("/agents/scout/memory", **query) for query in ({}, {"q": "port"})]
        shown.append(console.text("/agents/scout/memory/note", path=memory))
    assert [it for it in shown if "in conflict" not in it.lower()] == []
    assert hilo("remember", "The port is 2.", "--json").json["outcome"] == "saved"


@pytest.mark.parametrize("text", [f"```\n{UNMERGED}```\n", "The port\n=======\n\n<<<<<<< opens a conflict.\n"])
def test_an_example_or_a_lone_marker_is_no_conflict(agent, text):
    write_notes(agent.tree, {"a.md": text})
    assert hilo("read", "a.md", "--json").json["in_conflict"] is False
