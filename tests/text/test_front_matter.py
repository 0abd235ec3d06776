"""Every reader of front matter finds the same block."""

import pytest

from hilo.index.passages import passages
from hilo.memory import memories
from hilo.text.front_matter import aliases, fields_and_body, values
from hilo.text.tokens import words


@pytest.mark.parametrize("closing", ["---", "--- \t", "..."])
def test_a_memory_and_its_passages_agree_on_where_the_text_begins(closing):
    note = f"\n---\nid: m-0123abcd\nKind: 'lesson'\n{closing}\n\nTea is at four.\n"
    assert values(fields_and_body(note)[0])["kind"] == "lesson"
    memory = memories.parse(note)
    assert (memory.header_lines, memory.text) == (6, "Tea is at four.")
    assert [(it.start_line, it.text) for it in passages("a.md", note)] == [(7, "Tea is at four.")]


def test_prose_between_two_rules_is_indexed_as_prose():
    found = passages("a.md", "---\nTea is at four.\n\n---\nCake too.")
    assert [(it.text, it.signpost) for it in found] == [("Tea is at four.", False), ("Cake too.", False)]


@pytest.mark.parametrize(
    "fields",
    [
        "aliases:\n  - Bob\n  - 'the plumber'\ntags:\n  - people",
        "tags: [people]\naliases:\n- Bob\n\n- the plumber",
        'aliases: [Bob,\n  "the plumber"]\ntags: people',
        "Alias: Bob, the plumber\ncreated: <% tp.date.now() %>: not YAML",
        '{"tags": ["people"], "aliases": ["Bob", "the plumber"], "kind": "person"}',
        '{\n  "aliases": [\n    "Bob",\n    "the plumber"\n  ],\n  "tags": "people"\n}',
    ],
)
def test_aliases_are_found_however_they_are_written(fields):
    note = f"---\n{fields}\n---\naliases: none here\n"
    assert words(aliases(note)) == ["bob", "the", "plumber"]
    assert passages("a.md", note)[-1].heading == ""
