"""A contents page over its budget, lessons, and browsing."""

import json

import anyio
import pytest
from mcp import Client

from hilo.actions.notes.search import WarmSearchers
from hilo.consolidate.cost.meter import estimate_tokens
from hilo.mcp.server import build_server
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.hooks import hook
from tests.support.mcp_client import tools_of
from tests.support.nights import sent_to
from tests.support.turns import take_turn, write

pytestmark = pytest.mark.agent(semantic=False)

PEOPLE = [f"- Person{n} works at the office in the town\n" for n in range(210)]
PEOPLE[5] = PEOPLE[5].replace("\n", " with many others, as told [here](https://town.example/5)\n")
PAGE = "# Memory\n\n- [Shop](shop.md): the shop\n" + "".join(PEOPLE)
SLIM = "# Memory\n\n- [Shop](shop.md): the shop\n- [People](people/INDEX.md)\n"


@pytest.fixture
def overgrown(agent):
    write_notes(agent.tree, {"MEMORY.md": PAGE, "shop.md": "# Shop\n"})


def slimmed(agent, claude, page, index):
    calls = (write("MEMORY.md", page), write("people/INDEX.md", index))
    removals = [{"path": "MEMORY.md", "reason": "moved"}]
    return take_turn(agent, claude, *calls, notes=["MEMORY.md", "people/INDEX.md"], removals=removals)


def test_the_next_run_moves_detail_off_a_long_contents_page(agent, claude, overgrown):
    run = slimmed(agent, claude, SLIM, "# People\n\n" + "".join(PEOPLE))
    assert "MEMORY.md is over its budget" in sent_to(claude)
    assert (run.outcome, agent.tree.read("MEMORY.md")) == ("saved", SLIM)
    claude.requests.clear()
    take_turn(agent, claude)
    assert "over its budget" not in sent_to(claude)


@pytest.mark.parametrize(
    ("page", "index", "named"),
    [
        (SLIM, "".join(PEOPLE[:99] + PEOPLE[100:]), "Person99"),
        (SLIM.replace("- [People](people/INDEX.md)\n", ""), "".join(PEOPLE), "Person0"),
        ("- [People](people/INDEX.md)\n", "- [Shop](shop.md): the shop\n" + "".join(PEOPLE), "leads to shop.md"),
        (SLIM, "".join(PEOPLE).replace("[here](https://town.example/5)", "here"), "https://town.example/5"),
    ],
    ids=["a line", "the way to the lines", "a link", "an address"],
)
def test_slimming_may_lose_nothing_and_does_not_hold_up_the_retry(agent, claude, overgrown, page, index, named):
    assert named in slimmed(agent, claude, page, index).errors[0]
    assert agent.tree.read("MEMORY.md") == PAGE
    claude.requests.clear()
    assert take_turn(agent, claude).outcome == "saved_with_warnings"
    assert "over its budget" not in sent_to(claude)


def test_the_ten_strongest_lessons_start_a_session(agent):
    bullets = "".join(f"- 2026-03-{day:02}: Lesson number{day} was learnt.\n" for day in range(1, 13))
    write_notes(
        agent.tree,
        {
            "Lessons/learned.md": f"# Lessons\n\n{bullets}",
            "Lessons/oven.md": "---\ndate: 2025-01-01\n---\n# Oven\n\nPreheat the oven first.\n\nIt takes long.\n",
            "Lessons/bad.md": b"\xff\xfe",
        },
    )
    assert hilo("remember", "--kind", "lesson", "Pin the lock file.", "--json").json["path"].startswith("Lessons/")
    context = hook(agent, "session-start", "--part", "lessons")
    assert "Pin the lock" in context and "number4 " in context and "number3 " not in context and "oven" not in context

    tools_of(agent)("read", path="Lessons/oven.md")
    lessons = hilo("lessons", "--json").json["lessons"]
    assert [it["text"] for it in lessons[:2]] == ["Preheat the oven first.", "Pin the lock file."]
    assert len(lessons) == 10


def test_browsing_offers_every_view(agent, claude):
    write_notes(
        agent.tree,
        {
            "MEMORY.md": "- [Shop](work/shop.md)\n",
            "work/shop.md": "# The shop\n\nRun by [[priya]].\n",
            "priya.md": "# Priya\n",
            "lessons/a.md": "- Test on a copy.\n",
        },
    )
    hilo("domain", "add", "work", "Shops and clients")

    def view(name, **more):
        return tools_of(agent)("browse", view=name, **more).content[0].text

    assert "[Shop](work/shop.md)" in view("contents")
    assert view("topics", path="work") == "- work/shop.md: The shop"
    assert "- work/ (1 note): Shops and clients" in view("domains")
    assert "Test on a copy. (lessons/a.md:1)" in view("lessons")
    assert "work/shop.md" in view("links")
    assert "- priya.md: Priya (link out)" in view("links", path="work/shop.md")
    take_turn(agent, claude)
    assert "- work/: Shops and clients" in sent_to(claude)


def test_all_tools_with_their_schemas_stay_under_1200_tokens(agent):
    async def listed():
        async with Client(build_server(agent.home, agent.name, WarmSearchers())) as client:
            return (await client.list_tools()).tools

    tools = [
        {"name": it.name, "description": it.description, "input_schema": it.input_schema} for it in anyio.run(listed)
    ]
    assert len(tools) == 8
    assert estimate_tokens(json.dumps(tools, separators=(",", ":"))) < 1_200
    assert not {"agent", "user", "workspace"} & {name for it in tools for name in it["input_schema"]["properties"]}
