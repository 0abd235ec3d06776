import json
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from hilo.index.embedders import embedder_for
from hilo.index.indexer import refresh
from hilo.search.results import SearchResult
from hilo.search.searcher import Searcher
from tests.support.homes import write_notes

SMALL_TREE = {
    "MEMORY.md": "# Memory\n\n<!-- who is my accountant -->\n- [Accountant](facts.md): who my accountant is\n",
    "facts.md": "# Facts\n\n- 2026-03-09: My accountant is called Priya.\n- 2026-03-10: I drink green tea.\n",
    "cloud.md": "# Cloud\n\n- 2026-03-11: The AWS account is shared.\n",
}


def texts(hits):
    return [hit.text for hit in hits]


def paths(hits):
    return [hit.path for hit in hits]


def test_a_fact_outranks_links_comments_and_words_of_the_same_stem(keywords):
    hits = keywords(SMALL_TREE)("who is my accountant?")
    first = hits[0]
    assert (first.path, first.start_line, first.end_line, first.heading) == ("facts.md", 3, 3, "Facts")
    assert (first.date, first.matched, first.cosine) == ("2026-03-09", ("accountant",), None)
    assert sorted(paths(hits[1:])) == ["MEMORY.md", "cloud.md"]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_the_real_model_finds_by_meaning_and_keeps_quiet_otherwise(home, agent):
    write_notes(agent.tree, SMALL_TREE)
    embedder = embedder_for(home, agent.settings)
    refresh(agent.tree, embedder)
    with closing(Searcher(agent.tree, embedder)) as searcher:
        for query in ("who is my accountant?", "name of my bookkeeper"):
            result = searcher.search(query)
            assert (result.mode, result.notice) == ("hybrid", None)
            assert "Priya" in result.hits[0].text
        assert searcher.search("refactor the binary tree traversal").hits == []
        write_notes(agent.tree, {"pets.md": "- Our cat is called Tom."})
        assert paths(searcher.search("kitten").hits) == ["pets.md"]  # before any indexing
    assert SearchResult.from_json(json.loads(json.dumps(result.as_json()))) == result


@pytest.mark.parametrize("count", [0, 1, 3])
def test_tiny_trees_work(tree, embedder, count):
    write_notes(tree, {f"{number}.md": text for number, text in enumerate(["my car", "green tea", "Oslo"][:count])})
    refresh(tree, embedder)
    with closing(Searcher(tree, embedder)) as searcher:
        assert texts(searcher.search("automobile").hits) == ["my car"][:count]


def test_the_newer_of_two_near_identical_facts_is_first_unless_the_old_one_is_asked_for(keywords):
    old, new = "- 2026-03-01: Staging uses port 8100.", "- 2026-03-09: Staging now uses the port 8200 instead."
    search = keywords({"a.md": old, "b.md": new})
    assert texts(search("staging port")) == [new, old]
    assert texts(search("staging port 8100"))[0] == old
    assert texts(search("staging port on 1 March 2026"))[0] == old


def test_dates_in_a_query_favour_notes_of_that_time(keywords, set_clock):
    set_clock("2023-08-16T12:00Z")
    search = keywords({f"daily/2023-{day}.md": "- Dinner with Mara" for day in ("02-10", "05-10", "08-09", "08-15")})
    assert search("dinner with Mara in May 2023")[0].date == "2023-05-10"
    assert search("dinner in February")[0].date == "2023-02-10"
    assert search("dinner with Mara last week")[0].date == "2023-08-09"
    assert [hit.date for hit in search("what did we do yesterday?")] == ["2023-08-15"]


def test_a_date_is_also_found_where_it_is_only_mentioned(keywords):
    assert len(keywords({"a.md": "- 2026-01-01: The lease ends on 2027-06-30."})("2027-06-30")) == 1


def test_yesterday_is_the_agents(tree, set_clock):
    set_clock("2027-01-12T02:30Z")
    write_notes(tree, {"a.md": "- 2027-01-10: shipped\n- 2027-01-11: rested"})
    with closing(Searcher(tree, None, zone=ZoneInfo("America/Los_Angeles"))) as searcher:
        assert [hit.date for hit in searcher.search("yesterday").hits] == ["2027-01-10"]


def test_headings_and_file_names_count_as_words_of_the_passage(keywords):
    search = keywords({"people/priya.md": "## Contact\n- Prefers email.\n", "people/mara.md": "- Prefers calls.\n"})
    assert texts(search("how does Priya prefer contact?")) == ["- Prefers email."]


def test_the_reply_comes_with_its_question_but_other_neighbours_do_not(keywords):
    search = keywords({"chat.md": "- Lunch was fine.\n- Which printer works?\n- The one upstairs.\n- Bye."})
    assert texts(search("printer")) == ["- Which printer works?", "- The one upstairs."]


def test_scopes(keywords):
    history = ["daily/a.md", "Journal/b.md", "work/archive/c.md", "history/d.md", "2026-03-09 call.md"]
    knowledge = ["archive.md", "daily-standup/e.md", "plan-2026-03-09.md", "2048-game.md"]
    search = keywords(dict.fromkeys(history + knowledge, "tea"))
    assert sorted(paths(search("tea", scope="history"))) == sorted(history)
    assert sorted(paths(search("tea", scope="knowledge"))) == sorted(knowledge)
    assert (len(search("tea")), len(search("tea", limit=2))) == (9, 2)


def test_boosts_reorder_but_admit_nothing(keywords):
    search = keywords({"a.md": "tea", "b.md": "tea with milk", "c.md": "coffee"})
    assert paths(search("tea")) == ["a.md", "b.md"]
    assert paths(search("tea", boosts={"b.md": 1.5, "c.md": 9})) == ["b.md", "a.md"]


def test_notes_as_people_save_them(keywords, tree):
    notes = {
        "road map.md": b"---\ntitle: Plan: phase two\n---\nbody",
        "road_map.md": b"---\ntitle: *draft*\n---\n\nbody",
        "Q4 [final] & notes.md": b"---\ntitle: open\n\nbody",
        "windows.md": b"\xef\xbb\xbf# Title\r\n\r\nbody\r\n",
        "latin.md": b"body caf\xe9",
    }
    assert {hit.path: (hit.start_line, hit.heading, hit.text) for hit in keywords(notes)("body")} == {
        "road map.md": (4, "Plan: phase two", "body"),
        "road_map.md": (5, "*draft*", "body"),
        "Q4 [final] & notes.md": (4, "", "body"),
        "windows.md": (3, "Title", "body"),
    }
    assert "latin.md is not UTF-8" in Searcher(tree, None).search("body").notice
    assert {path: (tree.memory / path).read_bytes() for path in notes} == notes


def test_a_short_statement_is_not_buried_by_the_long_reply_to_it(keywords):
    said = "User: We painted the kitchen yellow at last, after the plumber left. Do you have any advice on curtains?"
    advice = [
        f"{number}. Paint {thing} in the kitchen: a kitchen colour looks best when the paint on {thing} matches it."
        for number, thing in enumerate(["doors", "shelves", "chairs", "frames", "tiles", "beams"] * 2, 1)
    ]
    search = keywords({"chat.md": "\n\n".join([said, "Assistant: Some ideas.", *advice, "User: Thanks."])})
    assert search("how did we paint the kitchen?")[0].text == said
    assert "shelves" in search("what about the shelves?")[0].text


def test_only_a_passage_that_does_nothing_but_ask_is_set_back(keywords):
    notes = {"a.md": "Is the boiler new? Who knows?", "b.md": "Yes the boiler is new. Who knows?"}
    first, second = keywords(notes)("boiler")
    assert (first.path, first.score > second.score) == ("b.md", True)


def test_an_article_does_not_hide_what_a_passage_is_about(keywords):
    assert paths(keywords({"a.md": "Ask for a lease.", "b.md": "A lease is a contract."})("lease")) == ["b.md", "a.md"]
