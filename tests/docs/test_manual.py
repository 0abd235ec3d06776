"""The manual says what the code does."""

import re

import pytest

from tests.docs import reference

README = reference.DOCS.parent / "README.md"
PAGES = [README, *sorted(reference.DOCS.rglob("*.md"))]


def test_the_reference_is_current():
    for file, text in reference.pages():
        assert file.read_text() == text, "run `make reference`"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(README.parent)})" not in README.read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_their_options_exist(page):
    known = dict(reference.commands())
    groups = {words.rpartition(" ")[0] for words in known}
    for line in re.findall(r"(?m)(?:^ *|`|\$ |&& |\| )(hilo [a-z][^`\n&|#]*)", page.read_text()):
        words, *_ = [it for it in known if f"{line} ".startswith(f"{it} ")] or [None]
        assert words or line.strip() in groups, line
        if words:
            options = {name for it in known[words].params for name in (*it.opts, *getattr(it, "secondary_opts", ()))}
            assert set(re.findall(r" (--[a-z][a-z-]*)", line.partition(" -- ")[0])) <= options | {"--help"}, line
