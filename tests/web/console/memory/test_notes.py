"""Browsing, searching and the graph."""

from dataclasses import replace

from hilo.actions.notes.citations import provenance_header
from hilo.actions.notes.read import read
from hilo.actions.notes.search import search
from hilo.actions.notes.search_answer import SearchAnswer
from hilo.memory.tree import Tree
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.shares import shop  # noqa: F401


def listed(page):
    """The titles on this page and the pages after it."""
    titles = [it.name for it in page.links if "/memory/note?" in it.attributes["href"]]
    return titles + (listed(page.follow("Next")) if page.has_link("Next") else [])


def test_every_note_in_nested_folders_can_be_reached_and_a_change_shows_at_once(tree, visit):
    write_notes(tree, {f"work/y{n % 2}/q {n % 4}/n{n}.md": f"# Note {n}\n" for n in range(320)})
    assert sorted(listed(visit("memory"))) == sorted(f"Note {n}" for n in range(320))
    inner = visit("memory").follow("work/").follow("y1/").follow("q 3/")
    assert sorted(listed(inner)) == sorted(f"Note {n}" for n in range(3, 320, 4))
    write_notes(tree, {"work/y1/q 3/a/new.md": "# New\n", "work/y1/q 3/n3.md": "# Renamed\n"})
    (tree.memory / "work/y1/q 3/n7.md").unlink()
    assert {"New", "Renamed", "Note 3", "Note 7"} & set(listed(inner.again())) == {"New", "Renamed"}
    assert visit("memory", page="999").status == 200 and visit("memory", page="x").status == 400


def test_one_search_covers_every_tree_and_conversation_that_the_agent_may_read(home, agent, shop, visit):  # noqa: F811
    hilo("workspace", "add", "secret", "loner")
    places = ["agents/scout", "workspaces/shop", "workspaces/lab", "users/robin", "users/sam", "workspaces/secret"]
    for place in places:
        write_notes(Tree(home.root / place), {"kiln.md": f"- The kiln of {place.partition('/')[2]} is hot.\n"})
    say(agent, "Fire the kiln on Monday.", user="tg:41")
    hilo("capture", "-a", "scout")
    found = visit("memory", q="kiln")
    hits = [it.attributes["href"] for it in found.links if it.name == "Correct kiln.md:1"]
    assert sorted(visit(it.removeprefix("/agents/scout/")).fields["text"] for it in hits) == [
        f"The kiln of {name} is hot." for name in ("lab", "robin", "sam", "scout", "shop")
    ]
    assert "Workspace lab" in found.text and "secret" not in found.text
    assert "robin Fire the kiln on Monday." in found.text
    assert "robin" in found.follow("Open the conversation").text
    assert "From the notes" not in visit("memory", q="kiln", scope="conversations").text


def test_a_speaker_is_named_on_a_hit_and_beside_its_source(agent, visit):
    say(agent, "We decided to fire the kiln on Mondays.", user="mara")
    say(agent, "Fine by me.", user="ben")
    hilo("consolidate")
    found = visit("memory", q="kiln", scope="knowledge")
    for page in (found, found.follow("decisions.md:"), found.follow("Correct")):
        assert "said by mara" in page.text and "Owner" not in page.text and "the owner" not in page.text
    assert "ben Fine by me." in found.follow("Correct").text


def test_the_commands_name_the_speaker_too_but_only_to_the_owner(agent):
    say(agent, "We decided to fire the kiln on Mondays.", user="mara\n· x")
    say(agent, "We decided to buy clay in Stoke.", conversation="alone")
    hilo("consolidate")
    answer = SearchAnswer.from_json(hilo("search", "kiln clay", "--scope=knowledge", "--json").json)
    assert {it.speaker for it in answer.hits} == {"mara x", None}
    header = provenance_header(read(View(agent), "decisions.md"))
    for text in (header, answer.text()):
        assert "said by mara x" in text and "said by the owner" in text
    guest = replace(View(agent), hears="none")
    for text in (provenance_header(read(guest, "decisions.md")), search(guest, "kiln", "knowledge").text()):
        assert "said by a user" in text and "mara" not in text


def test_a_notes_folders_hit_names_its_file_and_offers_no_change(visit, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Bread.md").write_text("# Bread\n\n- Proof the rye overnight, as in [[Rye]].\n")
    (vault / "Rye.md").write_text("- A grain.\n")
    hilo("source", "add", "notes", vault)
    found = visit("memory", q="overnight")
    opened = found.follow("vault/Bread.md:3")
    for page in (found, opened, opened.follow("Read")):
        assert str(vault / "Bread.md") in page.text
        assert not any(map(page.has_link, ("Correct", "Change line", "Forget", "Move", "Edit", "Source")))
    assert "A grain." in opened.follow("Read").follow("Rye").text


def test_the_links_of_a_contents_page_can_be_shown_and_all_its_neighbours_reached(tree, visit):
    notes = {f"n{n}.md": f"# Note {n}\n" for n in range(40)}
    write_notes(tree, notes | {"MEMORY.md": "# Contents\n" + "".join(f"- [x]({it})\n" for it in notes)})
    assert visit("memory/graph").html.count('<path class="link"') == 27
    write_notes(tree, {"n1.md": "# Note 1\n[[n2]]\n"})
    between = visit("memory/graph")
    assert between.html.count('<path class="link"') == 1 and not between.has_link("Contents")
    around = between.follow("With contents pages").follow("Contents")
    assert {f"Note {n}" for n in range(40)} <= set(listed(around))
