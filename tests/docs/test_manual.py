"""The manual says what the code does."""

import ast
import re
from functools import cache
from pkgutil import resolve_name

import pytest

from tests.docs import reference

README = reference.DOCS.parent / "README.md"
PAGES = [README, *sorted(reference.DOCS.rglob("*.md"))]


@cache
def _commands():
    return dict(reference.commands())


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
    known = _commands()
    groups = {words.rpartition(" ")[0] for words in known}
    for line in re.findall(r"(?m)(?:^ *|`|\$ |&& |\| )(hilo [a-z][^`\n&|#]*)", page.read_text()):
        words, *_ = [it for it in known if f"{line} ".startswith(f"{it} ")] or [None]
        assert words or line.strip() in groups, line
        if words:
            options = {name for it in known[words].params for name in (*it.opts, *getattr(it, "secondary_opts", ()))}
            assert set(re.findall(r" (--[a-z][a-z-]*)", line.partition(" -- ")[0])) <= options | {"--help"}, line


def _defined_in(file):
    nodes = list(ast.walk(ast.parse(file.read_text())))
    return {it.name for it in nodes if isinstance(it, ast.FunctionDef | ast.ClassDef)} | {
        it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_code_exists(page):
    """A path is written from the repository or from hilo/, with `:name` for something that it defines."""
    root, text = README.parent, page.read_text()
    for path, name in re.findall(
        r"`(?!src/)([\w/]+\.py|(?:hilo|tests|actions|capture|consolidate)/[\w/.]*)(?::(\w+))?`", text
    ):
        found = [it for it in (root / path, root / "hilo" / path) if it.exists()]
        assert found, path
        assert not name or name in _defined_in(found[0]), f"{path}:{name}"
    for dotted in re.findall(r"(?:`|-m )((?:hilo|tests)(?:\.\w+)+)", text):
        resolve_name(dotted)
    for target in re.findall(r"(?m)(?:^|`)make ([a-z-]+)", text):
        assert re.search(rf"(?m)^{target}:", (root / "Makefile").read_text()), target
