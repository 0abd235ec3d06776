"""remember, read, revise, forget and recent, by the command line and over MCP."""

from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest

from hilo.actions.notes.remember import MAX_MEMORY_CHARS, remember
from hilo.memory.view import View
from hilo.text.same_statement import repeats
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes
from tests.support.mcp_client import client_of, tools_of
from tests.support.nights import files_holding
from tests.support.turns import delete, distinct_lines, edit, notes_of, take_turn, write

pytestmark = pytest.mark.agent(semantic=False)

FACT = "Invoices go out on the 3rd of each month."


def saved(text=FACT, *options):
    return hilo("remember", text, *options, "--json").json


def found(query):
    return [hit["text"] for hit in hilo("search", query, "--json").json["hits"]]


def test_a_memory_from_remembering_to_restoring(agent, set_clock):
    set_clock("2026-03-09T12:00Z")
    memory = saved(FACT, "--kind", "Decision", "--source", "call: Priya")
    assert agent.tree.read(memory["path"]) == (
        f'---\nid: {memory["id"]}\nkind: decision\nsource: "call: Priya"\ndate: 2026-03-09\n---\n\n{FACT}\n'
    )
    (hit,) = hilo("search", "when do invoices go out? decision", "--json").json["hits"]
    assert (hit["text"], hit["start_line"], hit["date"], hit["source"]) == (FACT, memory["line"], "2026-03-09", "owner")

    assert hilo("read", memory["id"], "--json").json["etag"] == memory["etag"]
    hilo("revise", memory["id"], "Invoices go out on the 5th of each month.", "--etag", memory["etag"])
    assert found("invoices") == ["Invoices go out on the 5th of each month."]
    assert FACT in hilo("read", memory["id"], "--revision", memory["revision"]).out
    (listed,) = hilo("recent", "--json").json["memories"]
    assert (listed["id"], listed["kind"], listed["source"]) == (memory["id"], "decision", "call: Priya")

    hilo("forget", memory["id"])
    assert (found("invoices"), notes_of(agent.tree), hilo("recent", "--json").json["memories"]) == ([], {}, [])
    assert f"hilo unforget {memory['id']}" in hilo("read", memory["id"], code=1).err
    assert FACT in hilo("read", memory["id"], "--revision", memory["revision"]).out
    hilo("unforget", memory["id"])
    assert "5th" in hilo("read", memory["id"]).out


def test_over_mcp_a_change_needs_the_current_etag(agent):
    call = tools_of(agent)
    memory = call("remember", text=FACT).structured_content
    assert memory["etag"] in call("read", path=memory["id"]).content[0].text.split("\n")[0]
    assert call("revise", path=memory["id"], text="No etag.").is_error and call("forget", path=memory["id"]).is_error
    newer = call("revise", path=memory["id"], text="Invoices go out weekly.", etag=memory["etag"]).structured_content

    for tool, more in (("revise", {"text": "Invoices are late."}), ("forget", {})):
        for etag in (memory["etag"], ""):
            stale = call(tool, path=memory["id"], etag=etag, **more)
            assert stale.is_error and "Invoices go out weekly." in stale.content[0].text
            assert newer["etag"] in stale.content[0].text
    assert FACT in call("read", path=memory["id"], revision=memory["revision"]).content[0].text
    assert "weekly" in call("recent").content[0].text
    assert "said by the agent" in hilo("why", memory["id"]).out

    assert not call("forget", path=memory["id"], etag=newer["etag"]).is_error
    assert all(call("read", path=memory["id"], revision=it["revision"]).is_error for it in (memory, newer))
    assert "forgotten" in call("remember", text="Invoices go out weekly.").content[0].text
    assert "as scout asked" in hilo("log").out


def test_two_concurrent_revisions_lose_nothing(agent):
    memory, refused = saved("Pack list: tent."), []

    async def add(client, item, read):
        while True:
            text = f"{read['text'].rpartition(chr(10))[2]} And {item}."
            result = await client.call_tool(
                "workspace_memory_revise", {"path": memory["id"], "text": text, "etag": read["etag"]}
            )
            if not result.is_error:
                return
            refused.append(result.content[0].text)
            read = (await client.call_tool("workspace_memory_read", {"path": memory["id"]})).structured_content

    async def sessions():
        async with client_of() as one, client_of() as other, anyio.create_task_group() as tasks:
            read = (await one.call_tool("workspace_memory_read", {"path": memory["id"]})).structured_content
            tasks.start_soon(add, one, "stove", read)
            tasks.start_soon(add, other, "lamp", read)

    anyio.run(sessions)
    assert all(item in hilo("read", memory["id"]).out for item in ("tent", "stove", "lamp"))
    assert len(refused) == 1 and ("stove" in refused[0]) != ("lamp" in refused[0])


def test_the_same_memory_from_several_at_once_is_saved_once(agent):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: remember(View(agent), FACT), range(4)))
    assert sorted(it.outcome for it in results) == ["duplicate"] * 3 + ["saved"]
    assert len({it.id for it in results}) == len(notes_of(agent.tree)) == 1


def test_a_near_duplicate_is_pointed_to(agent):
    write_notes(agent.tree, {"people.md": "# People\n\n- 2026-03-09: Priya Raman is our accountant.\n"})
    again = saved("our accountant is Priya Raman")
    assert (again["outcome"], again["path"], again["line"]) == ("duplicate", "people.md", 3)
    assert "people.md:3" in hilo("remember", "Priya Raman is the accountant").out
    assert saved("Priya Raman is our accountant.", "--force")["outcome"] == "saved"


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Staging uses port 8200.", "Staging uses port 8100."),
        ("Never deploy on Fridays.", "Deploy on Fridays."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("Ana reports to Bo.", "Bo reports to Ana."),
        ("Run the backup before the migration.", "Run the backup after the migration."),
        ("The cache is enabled in staging.", "The cache is disabled in staging."),
        ("Priya is our accountant and lives in Leeds.", "Priya is our accountant."),
        ("Deploys happen on Tuesdays and Thursdays.", "Deploys happen on Tuesdays."),
        ("The freezer is at -18 degrees.", "The freezer is at 18 degrees."),
        ("The limit is $500.", "The limit is €500."),
        ("You may squash commits.", "You must squash commits."),
        ("Move it from savings to checking.", "Move it to savings from checking."),
        ("We deploy on Fridays.", "We used to deploy on Fridays."),
        ("Robin is vegetarian.", "Robin was vegetarian."),
        ("Delete old branches.", "Delete old branches if Robin agrees."),
        ("Delete old merged branches.", "Delete only old merged branches."),
        ("The fee is 3.5 percent.", "The fee is 5.3 percent."),
    ],
)
def test_a_different_fact_in_like_words_is_no_duplicate(new, old):
    assert not repeats(new, old)


def test_what_may_not_be_kept_is_refused_and_leaves_nothing(agent):
    key, memory = fake_api_key(), saved()
    before = notes_of(agent.tree)
    for arguments in (
        ("remember", f"The key is {key}"),
        ("remember", "A fine fact", "--source", key),
        ("remember", "--profile", f"Use {key}"),
        ("revise", memory["id"], f"The key is {key}"),
    ):
        refusal = hilo(*arguments, code=1).err
        assert "credential" in refusal and key not in refusal
    for arguments in ((" ",), ("...",), ("x" * (MAX_MEMORY_CHARS + 1),), ("A fact", "--kind", "rumour")):
        hilo("remember", *arguments, code=2)
    assert notes_of(agent.tree) == before and files_holding(agent.home.root, key) == []


def test_forgetting_one_memory_leaves_the_front_matter_of_the_others(agent):
    gone = [
        saved(text, "--source", "the weekly planning call")
        for text in (FACT, "Rex is the office dog.", "Bo runs payroll.")
    ]
    kept = saved("The van is serviced in May.", "--source", "the weekly planning call")
    before = agent.tree.read(kept["path"])
    hilo("forget", gone[0]["id"])
    hilo("forget", "Rex is the office dog")
    hilo("forget", f"{gone[2]['path']}:1-8")
    assert notes_of(agent.tree) == {kept["path"]: before.encode()}


def test_an_id_outlives_a_move_and_a_resave_by_hand(agent):
    memory = saved()
    text = agent.tree.read(memory["path"])
    agent.tree.file(memory["path"]).unlink()
    write_notes(agent.tree, {"money/invoices.md": "\ufeff" + text.replace("\n", "\r\n")})
    hilo("revise", memory["id"].upper(), "Invoices go out weekly.", "--kind", "procedure")
    assert hilo("read", memory["path"], "--json").json["kind"] == "procedure"
    assert notes_of(agent.tree)["money/invoices.md"].endswith(b"---\r\n\r\nInvoices go out weekly.\r\n")


def test_an_agent_revises_lines_but_cannot_wipe_a_note(agent, set_clock):
    set_clock("2026-04-01T12:00Z")
    write_notes(agent.tree, {"shop.md": "- 2026-03-09: Staging is on 8100.\n" + distinct_lines("shop", 9)})
    call, etag = tools_of(agent), hilo("read", "shop.md", "--json").json["etag"]
    assert "name the lines" in call("revise", path="shop.md", text="Staging is on 8200.", etag=etag).content[0].text
    assert not call("revise", path="shop.md:1", text="Staging is on 8200.", etag=etag).is_error
    assert agent.tree.read("shop.md") == "- 2026-04-01: Staging is on 8200.\n" + distinct_lines("shop", 9)


def test_a_folded_memory_keeps_its_id_and_undo_unmerges(agent, claude):
    write_notes(agent.tree, {"money.md": "# Money\n\n- Priya does the books.\n"})
    memory = saved()
    before = notes_of(agent.tree)
    fold = (edit("money.md", "", f"- 2026-03-09: {FACT}"), delete(memory["path"]))
    run = take_turn(agent, claude, *fold, notes=["money.md"], removals=[{"path": memory["path"], "reason": "folded"}])
    assert (run.outcome, list(notes_of(agent.tree))) == ("saved", ["money.md"])
    for reference in (memory["id"], memory["path"]):
        read = hilo("read", reference, "--json").json
        assert (read["path"], read["start_line"], read["text"]) == ("money.md", 4, f"- 2026-03-09: {FACT}")

    revision = hilo("revise", memory["id"], "We bill every Friday.", "--json").json["revision"]
    assert hilo("read", memory["id"]).out.endswith(": We bill every Friday.\n")
    hilo("forget", memory["id"])
    assert agent.tree.read("money.md") == "# Money\n\n- Priya does the books.\n"
    hilo("unforget", memory["id"])
    hilo("undo", revision)
    hilo("undo", run.run)
    assert notes_of(agent.tree) == before
    assert hilo("read", memory["id"], "--json").json["path"] == memory["path"]


@pytest.mark.parametrize("how", ["deleted", "blanked", "folded as its neighbour"])
def test_a_model_cannot_drop_a_memory_unannounced(agent, claude, how):
    path = saved("The production database runs on port 6000.")["path"]
    calls = {
        "deleted": [delete(path)],
        "blanked": [write(path, "\n")],
        "folded as its neighbour": [delete(path), write("db.md", "- The staging database runs on port 5433.\n")],
    }
    assert "not under removals" in take_turn(agent, claude, *calls[how]).errors[0]
    assert "6000" in agent.tree.read(path)


def test_a_new_kind_refiles_a_memory_and_its_lines_mean_its_text(agent):
    memory = saved("The deploy failed on Monday.")
    hilo("revise", f"{memory['id']}:1-8", "It failed.\n\nRun migrations first.", "--kind", "lesson")
    assert list(notes_of(agent.tree)) == [f"lessons/{memory['id']}.md"]
    assert hilo("lessons", "--json").json["lessons"][0]["text"] == "It failed. Run migrations first."


def test_recent_is_newest_first_and_undo_takes_a_memory_back(agent):
    first, second = saved(), saved("Restart the till before a release.", "--kind", "procedure")
    assert [it["id"] for it in hilo("recent", "--json").json["memories"]] == [second["id"], first["id"]]
    assert [it["id"] for it in hilo("recent", "--kind", "fact", "--json").json["memories"]] == [first["id"]]
    hilo("undo")
    assert "was removed" in hilo("read", second["id"], code=1).err
    assert "no memory" in hilo("read", "m-00000000", code=1).err


def test_text_that_an_agent_was_shown_escaped_is_saved_plain(agent):
    memory, call = saved("Wrap rows in <tr>."), tools_of(agent)
    shown = call("read", path=memory["id"]).structured_content["text"]
    assert "&lt;tr>" in shown
    call("revise", path=memory["id"], text=shown.replace("rows", "all rows"), etag=memory["etag"])
    assert found("rows") == ["Wrap all rows in <tr>."]
