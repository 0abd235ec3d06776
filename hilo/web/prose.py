"""A note as HTML. Its own HTML stays text, no image is fetched, and a link leads to a note or to the web."""

from collections.abc import Callable
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup

from hilo.index.passages import without_comments
from hilo.memory.front_matter import fields_and_body
from hilo.memory.link_syntax import Link
from hilo.memory.links import Resolver
from hilo.memory.tree import Tree

_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("image")


def as_html(tree: Tree, path: str, text: str, address_of: Callable[[str], str]) -> Markup:
    body = "\n".join(map(without_comments, fields_and_body(text)[1].split("\n")))
    resolver, blocks = Resolver(tree, tree.list().notes), _MARKDOWN.parse(body)
    for block in blocks:
        block.attrs.pop("style", None)
        for token in (it for it in block.children or () if it.type == "link_open"):
            href = str(token.attrs.pop("href"))
            if href.lower().startswith(("http://", "https://")):
                token.attrs |= {"href": href, "rel": "noreferrer noopener"}
            elif note := resolver.note(path, Link(unquote(href.partition("#")[0]), is_wiki=False)):
                token.attrs["href"] = address_of(note)
    return Markup(_MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {}))
