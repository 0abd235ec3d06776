from datetime import date

import pytest

from hilo.errors import UsageError
from hilo.search.periods import periods
from hilo.search.searcher import MAX_QUERY_CHARS, Searcher, search_texts
from hilo.text.terms import content_words

NOTES = {
    "zh.md": "周五把数据库迁移到新机房，运行sync-job后检查",
    "ops.md": "OPS-2291: don't bump @acme/ui-kit past v3.14.2; see load_user_prefs in src/app/main.py",
    "ops2.md": "OPS-1000 shipped 2.14.3",
    "ja.md": "猫の名前はタマです",
    "ko.md": "회의는 서울에서 열립니다",
    "th.md": "ฉันชอบกินข้าวผัดมาก",
    "hi.md": "मेरी बैठक दिल्ली में है",
    "ru.md": "Бухгалтера зовут Пётр",
    "es.md": "Zoë met Łukasz at the Café Straße",
    "cs.md": "The billing service is in C#",
    "cpp.md": "The engine is in C++ and calls parseHTTPResponse on PostgreSQL",
    "logic.md": "The filter joins clauses with AND",
    "it.md": "IT bought the laptops",
    "play.md": "To be or not to be",
}
FOUND = {
    "zh.md": ["迁移", "数据库", "sync-job", "数据库什么时候迁移？", "ｓｙｎｃ"],
    "ops.md": [
        *("OPS-2291", "ops-2291", "@acme/ui-kit", "v3.14.2", "3.14.2", "load_user_prefs", "loadUserPrefs", "main.py"),
        *("src/app/main.py", "don’t", "what is the current status of ticket OPS-2291?"),
    ],
    "ja.md": ["猫", "タマ", "名前"],
    "ko.md": ["서울", "회의"],
    "th.md": ["ข้าวผัด"],
    "hi.md": ["दिल्ली"],
    "ru.md": ["петр", "бухгалтер"],
    "es.md": ["zoe", "CAFÉ", "cafe\u0301", "lukasz", "strasse", "meet"],
    "cs.md": ["C#"],
    "cpp.md": ["c++", "http response", "parseHTTPResponse", "postgres"],
    "logic.md": ['clauses "AND"'],
    "it.md": ["what did IT buy?"],
    "play.md": ['"to be or not"', '"OR"', 'where did I write about the line "or not to" from that famous old play'],
}
STYLE = " Use only the supplied context. Do not call tools. Answer briefly and cite your sources."
LOG = "".join(
    f"\n2026-03-09 10:00:{second:02} WARN worker-{second} queue retry: upstream timeout on shard_{second}x"
    for second in range(40)
)
JUNIPER = {
    "juniper.md": "- Juniper is hosted in the Frankfurt region.",
    "style.md": "- Answer briefly, cite sources, use only the supplied context and do not call tools.",
    "queue.md": "- A worker hits an upstream timeout when the retry queue of a shard is full.",
}


def paths(hits):
    return [hit.path for hit in hits]


def test_each_real_term_finds_its_note_first(keywords):
    search = keywords(NOTES)
    firsts = {query: paths(search(query))[:1] for queries in FOUND.values() for query in queries}
    assert firsts == {query: [path] for path, queries in FOUND.items() for query in queries}
    assert sorted(paths(search("NOT"))) == ["ops.md", "play.md"]
    assert sorted(paths(search('"AND"'))) == ["cpp.md", "logic.md"]


@pytest.mark.parametrize(
    "query", ['"', "OPS-9999", "v3.14.9", '"bump main"', "zebra", "*", "a:b NEAR(", "\udcff", "\0"]
)
def test_an_empty_result_is_a_valid_answer(query):
    assert search_texts(NOTES, query) == []


def test_longer_queries_need_a_quarter_of_their_terms_and_at_least_two():
    notes = {"one.md": "apple", "two.md": "apple pear", "three.md": "apple pear plum"}
    assert len(search_texts(notes, "apple zebra")) == 3
    assert paths(search_texts(notes, "the apple and the pear of a plum")) == ["three.md", "two.md"]
    assert paths(search_texts(notes, "apple pear plum ant bee cow dog eel fox")) == ["three.md"]


def test_negations_are_kept():
    notes = {"a.md": "Deploy on Fridays", "b.md": "Don't deploy on Fridays"}
    assert paths(search_texts(notes, "why do we not deploy on Fridays?")) == ["b.md", "a.md"]


@pytest.mark.parametrize("extra", ["", STYLE, LOG, STYLE + LOG, f"\n```{LOG}\n```\n{STYLE}"])
def test_style_sentences_and_a_log_do_not_change_the_first_hit(keywords, extra):
    found = paths(keywords(JUNIPER)("Which region hosts Juniper?" + extra))
    assert found[0] == "juniper.md"
    assert "style.md" not in found


def test_style_sentences_or_a_log_alone_find_their_own_note():
    assert paths(search_texts(JUNIPER, STYLE)) == ["style.md"]
    assert paths(search_texts(JUNIPER, "Why is this?" + LOG)) == ["queue.md"]


def test_an_order_with_a_subject_is_evidence():
    assert "juniper.md" in paths(search_texts(JUNIPER, "What of the queue? Use only the Frankfurt region."))


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("in May 2023", "2023-05-01", "2023-05-31"),
        ("2023-05", "2023-05-01", "2023-05-31"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("on May 8th 2023", "2023-05-08", "2023-05-08"),
        ("2023年5月8日", "2023-05-08", "2023-05-08"),
        ("during 2023", "2023-01-01", "2023-12-31"),
        ("yesterday", "2026-01-06", "2026-01-06"),
        ("last week", "2025-12-29", "2026-01-04"),
        ("last month", "2025-12-01", "2025-12-31"),
        ("last Wednesday", "2025-12-31", "2025-12-31"),
        ("last March", "2025-03-01", "2025-03-31"),
        ("two days ago", "2026-01-05", "2026-01-05"),
        ("in the past 3 days", "2026-01-04", "2026-01-07"),
    ],
)
def test_periods_are_read(written, first, last):
    (period,), rest = periods(f"what happened {written}?", date(2026, 1, 7))
    assert period.spans == ((date.fromisoformat(first), date.fromisoformat(last)),)
    assert rest.startswith("what happened")


@pytest.mark.parametrize("text", ["it may rain", "port 2048", "OPS-2023-11", "v1.2.2023", "2023-13-45", "march on"])
def test_other_words_and_numbers_are_no_periods(text):
    assert periods(text, date(2026, 1, 7)) == ([], text)


@pytest.mark.parametrize("arguments", [(" \n",), ("x" * (MAX_QUERY_CHARS + 1),), ("x", "all", 0), ("x", "all", 101)])
def test_wrong_usage_is_refused(tree, arguments):
    with pytest.raises(UsageError):
        Searcher(tree, None).search(*arguments)


def test_content_words_join_forms_and_drop_function_words():
    assert content_words("She’s buying the CAFÉS") == content_words("bought a cafe") == {"buy", "cafe"}
    assert content_words("it is what it is") == set()
    assert content_words("数据库") < content_words("把数据库迁移")


def test_a_rare_word_is_enough_if_the_notes_know_the_subject():
    notes = {f"{number}.md": "parser" for number in range(30)} | {"rare.md": "Use sscanf."}
    assert paths(search_texts(notes, "sscanf parser equivalent")) == ["rare.md"]
    assert search_texts(notes, "sscanf zebra giraffe") == []


def test_an_absent_phrase_among_other_words_is_found_by_its_own():
    notes = {"a.md": "The input was incomplete.", "b.md": "Output only."}
    assert paths(search_texts(notes, 'how do I tell "incomplete input"?')) == ["a.md"]
    assert paths(search_texts(notes | {"c.md": "incomplete input"}, 'how do I tell "incomplete input"?')) == ["c.md"]


def test_the_words_of_a_name_and_latin_abbreviations_do_not_outweigh_the_question():
    notes = {"a.md": "Run acme-billing-api.", "b.md": "Nightly backups fail at times.", "c.md": "Plan E, e.g. this."}
    assert paths(search_texts(notes, "why do nightly backups fail, e.g. for acme-billing-api?")) == ["b.md", "a.md"]


@pytest.mark.parametrize(("asked", "written"), [("add", "added"), ("embed", "embeddings"), ("gpu", "GPUs")])
def test_forms_that_the_stemmer_keeps_apart(asked, written):
    assert search_texts({"a.md": written}, asked)
