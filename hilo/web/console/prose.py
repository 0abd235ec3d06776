"""A note as HTML. Its own HTML stays text, no image is fetched, and a link leads to a note or to the web."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from hilo.index.passages import without_comments
from hilo.memory.links import Resolver
from hilo.memory.tree import Tree
from hilo.text.front_matter import fields_and_body
from hilo.text.link_syntax import Link

_WIKI = re.compile(r"\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\]\](?!\()")


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKI.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        opening = state.push("link_open", "a", 1)
        opening.attrs, opening.meta = {"href": quote(found[1].strip(), safe="/#")}, {"is_wiki": True}
        state.push("text", "", 0).content = found[2] or found[1]
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("image")
_MARKDOWN.inline.ruler.before("link", "wiki_link", _wiki_link)


def as_html(tree: Tree, path: str, text: str, address_of: Callable[[str], str]) -> Markup:
    body = "\n".join(map(without_comments, fields_and_body(text)[1].split("\n")))
    resolver, blocks = Resolver(tree, tree.list().notes), _MARKDOWN.parse(body)
    for block in blocks:
        block.attrs.pop("style", None)
        for token in (it for it in block.children or () if it.type == "link_open"):
            href = str(token.attrs.pop("href"))
            if href.lower().startswith(("http://", "https://")):
                token.attrs |= {"href": href, "rel": "noreferrer noopener"}
            elif note := resolver.note(path, Link(unquote(href.partition("#")[0]), is_wiki="is_wiki" in token.meta)):
                token.attrs["href"] = address_of(note)
    return Markup(_MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {}))
