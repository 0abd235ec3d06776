import re
from urllib.parse import unquote

import pytest

from hilo.web.console.prose import as_html, marked, said_as_html
from tests.support.homes import write_notes


def html_of(tree, text, handle=None):
    return as_html(tree, "a.md", text, lambda it: f"/{it}", handle)


def test_a_wiki_link_leads_to_its_note(tree):
    write_notes(tree, {"work/tax year.md": "- Due in June.\n"})
    html = html_of(tree, "[[tax year#Due date|<b>tax</b>]], [[absent]] and `[[tax year]]`")
    assert html.startswith('<p><a href="/work/tax year.md#h-due-date">&lt;b&gt;tax&lt;/b&gt;</a>, <a>absent</a> and')
    assert "<code>[[tax year]]</code>" in html


@pytest.mark.parametrize(
    "text", ["```html\n{}\n```", "    {}", "Use `{}` here.", "- item\n\n  ~~~\n  {}\n  ~~~", "Before {} after.", "{}"]
)
def test_a_comment_is_shown_wherever_it_stands(tree, text):
    assert "&lt;!-- &lt;i&gt;keep --&gt;" in html_of(tree, text.format("<!-- <i>keep -->"))


def test_front_matter_is_shown_as_written_and_prose_between_rules_is_prose(tree):
    assert ">tags: [a, &lt;b&gt;]\nowner: ana</pre>" in html_of(tree, "---\ntags: [a, <b>]\nowner: ana\n---\nText")
    assert "<em>Just</em> prose" in html_of(tree, "---\n*Just* prose\n\n---\nText")


@pytest.mark.parametrize(
    ("headings", "link"),
    [
        ("## Set-up & `make` steps", "[x](#set-up--make-steps)"),
        ("## Überblick", "[x](#%C3%BCberblick)"),
        ("## Due Date?", "[[#Due Date?]]"),
        ("# Main\n## Notes\n## Notes", "[x](#notes-1)"),
        ("# Main\n## Inner", "[[#Main#Inner]]"),
    ],
)
def test_a_link_to_a_heading_leads_there(tree, headings, link):
    html = html_of(tree, f"{headings}\n\n{link}")
    assert unquote(re.search(r'href="#([^"]+)"', html)[1]) == re.findall(r'<h\d id="([^"]+)"', html)[-1]


def test_each_block_gets_a_handle_with_its_lines_in_the_file(tree):
    text = "---\na: b\n---\n# T\n\n- one\n  more\n  - two\n\n| a |\n|---|\n| b |\n\n```\ncode\n```\n"
    html = html_of(tree, text, lambda first, last: f"@{first}-{last}@")
    assert re.findall("@(.*?)@", html) == ["6-7", "8-8", "12-12", "14-16"]


def test_replies_and_marked_words_stay_text():
    assert said_as_html("<i>a</i>\n[b](/inbox)") == "<p>&lt;i&gt;a&lt;/i&gt;<br>\n<a>b</a></p>\n"
    assert marked("<b> Deploys & amp", ["deploy", "amp"]) == "&lt;b&gt; <mark>Deploys</mark> &amp; <mark>amp</mark>"
    assert marked("`<a>` **b**", []) == "<code>&lt;a&gt;</code> <strong>b</strong>"
