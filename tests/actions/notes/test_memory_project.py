"""Which project an explicit memory is saved for."""

from pathlib import Path

import pytest

import hilo as api
from hilo.actions.client.remote import Remote
from tests.support.cli import hilo
from tests.support.mcp_client import tools_of

pytestmark = pytest.mark.agent(semantic=False)

PORT = "The staging database listens on port 5433."


def remembered(*arguments):
    return hilo("remember", *arguments, "--json").json


@pytest.mark.parametrize(
    ("folder", "arguments", "project"),
    [
        ("web", [PORT], "web"),
        ("web", [PORT, "--kind", "lesson"], "web"),
        ("web", [PORT, "--general"], None),
        ("web", [PORT, "--project", "General"], None),
        ("web", [PORT, "--project", "API"], "api"),
        ("web", [PORT, "--project", "../api"], "api"),
        ("web", ["My accountant is called Priya."], None),
        ("web", ["My accountant is called Priya.", "--project", "web"], "web"),
        ("", [PORT], None),
    ],
)
def test_a_memory_has_one_project_wherever_it_is_shown(work_in, folder, arguments, project):
    work_in(folder)
    saved = remembered(*arguments)
    shown = [
        saved,
        hilo("search", arguments[0], "--json").json["hits"][0],
        hilo("recent", "--json").json["memories"][0],
        hilo("read", saved["id"], "--json").json,
    ]
    assert [it["project"] for it in shown] == [project] * 4


def test_a_wrong_project_saves_nothing(work_in, tree):
    work_in("web")
    assert "Did you mean web?" in hilo("remember", PORT, "--project", "webb", code=2).err
    assert "either" in hilo("remember", PORT, "--project", "web", "--general", code=2).err
    assert tree.list().notes == {}


def test_another_projects_fact_is_no_duplicate_but_a_general_one_is(work_in):
    work_in("web")
    saved = [remembered(PORT, *flags) for flags in ([], [], ["--project", "api"], ["--general"])]
    assert [(it["outcome"], it["project"]) for it in saved] == [
        ("saved", "web"),
        ("duplicate", "web"),
        ("saved", "api"),
        ("saved", None),
    ]
    remembered("Releases are cut on Mondays.", "--general")
    assert remembered("Releases are cut on Mondays.")["outcome"] == "duplicate"


def test_an_agreement_goes_to_the_profile_unless_a_project_is_named(work_in, tree):
    work_in("web")
    assert remembered("Use tabs.", "--profile")["path"].endswith("PROFILE.md")
    assert remembered("Use pnpm.", "--profile", "--project", "web")["path"] == "projects/web/INSTRUCTIONS.md"
    assert remembered("Use pnpm.", "--profile", "--project", ".")["outcome"] == "duplicate"
    assert tree.read("projects/web/INSTRUCTIONS.md") == "# Instructions for web\n\n- Use pnpm.\n"


def test_agents_and_python_follow_the_same_rules(work_in, agent):
    call = tools_of(agent, folder=str(Path.home() / "web"))
    assert "for project web" in call("remember", text=PORT).content[0].text
    assert call("remember", text="Invoices are due in May.", general=True).structured_content["project"] is None
    rule = call("remember", text="Always use pnpm in this repo.", profile=True).structured_content
    assert rule["path"] == "projects/web/INSTRUCTIONS.md"
    assert "project web" in call("recent").content[0].text
    with api.open(workspace=Path.home() / "api") as memory:
        assert memory.remember(PORT).project == "api"
        assert memory.remember("Logs are kept a week.", project=Path.home() / "web").project == "web"


def test_a_clients_memory_has_the_project_of_its_folder(work_in, fleet):
    work_in("web")
    assert fleet.there("remember", PORT, "-a", "scout", "--json").json["project"] == "web"
    assert fleet.there("remember", PORT, "--general", "-a", "scout", "--json").json["project"] is None
    found = fleet.there("search", "staging", "--project", ".", "-a", "scout", "--json").json
    assert [hit["project"] for hit in found["hits"]] == ["web"]
    assert "--conversations" in fleet.there("search", "staging", "--scope", "conversations", "-a", "scout").err
    # These are the keys that the previous release sends, and it fails on an answer with a new one.
    earlier = {"text": "Rex is the dog.", "source": "", "kind": "fact", "tree": "agent", "force": False, "by": "owner"}
    assert "project" not in Remote.here(fleet.agent(), None, None).ask("remember", earlier)
